# All that wigner_sim needs to build, run and be tested, without root. See docs/installing.md.
name: wigner_sim
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake >=3.25
  - ninja
  - pkg-config

  - cli11
  - fftw
  - fmt
  - hdf5
  - nlohmann_json
  - tomlplusplus
  - xxhash
  - zlib
  - openmpi  # Without it, a run is one process.

  # CUDA 12 runs on drivers from 525 on. Without these five, the build is for the CPU alone.
  - cuda-version =12.9
  - cuda-nvcc
  - cuda-cudart-static
  - cuda-nvrtc-dev
  - libcufft-dev

  - python >=3.11
  - pip
  - nanobind
  - scikit-build-core
  - h5netcdf
  - h5py
  - matplotlib-base
  - xarray
  - qutip

  # For the tests.
  - catch2
  - ipykernel
  - jsonschema
  - nbclient
  - netcdf4
  - pytest
  - pytest-xdist
  - scipy
  - selenium
