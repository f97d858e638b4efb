# Writes OUTPUT, which defines device_files() with the text of FILES, given relative to ROOT.

set(entries "")
foreach(file IN LISTS FILES)
  file(READ ${ROOT}/${file} text)
  string(APPEND entries "      {\"${file}\", R\"embedded(${text})embedded\"},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"propagators/gpu/source_builder.hpp\"

std::span<const wigner::gpu::SourceFile> wigner::device_files() {
  static constexpr gpu::SourceFile files[]{
${entries}  };
  return files;
}
")
