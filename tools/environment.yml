# Everything that builds and tests wordshard, with no root. See docs/install.md.
name: wordshard
channels:
  - conda-forge
  - nodefaults
dependencies:
  # The build
  - binutils
  - c-compiler
  - cxx-compiler
  - cmake
  - ninja
  - openmpi
  - expat
  - fmt
  - hdf5
  - icu
  - libarchive
  - libboost-devel
  - libhwy
  - libxml2-devel
  - nlohmann_json
  - onednn=*=omp*  # Its other builds ignore our thread counts.
  - zlib
  # Python: the module, its package, and a study's report
  - python
  - h5py
  - matplotlib-base
  - numpy
  - pip
  - pybind11
  - scikit-build-core
  - scipy
  # The tests. gensim also carries the demo's text.
  - bzip2
  - fasttext
  - gensim
  - gmock
  - gtest
  - lz4-c
  - pytest
  - time
  - xz
  - zip
  - zstd
