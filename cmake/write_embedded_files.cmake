# The script behind embed_files(): writes OUTPUT, with the text of FILES, given relative to ROOT.

set(entries "")
foreach(file IN LISTS FILES)
  file(READ ${ROOT}/${file} text)
  string(APPEND entries "      {\"${file}\", R\"embedded(${text})embedded\"},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"${HEADER}\"

std::span<const wigner::EmbeddedFile> ${FUNCTION}() {
  static constexpr wigner::EmbeddedFile files[]{
${entries}  };
  return files;
}
")
