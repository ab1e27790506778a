# Everything that builds and tests wordshard, with no root. See docs/install.md.
name: wordshard
channels:
  - conda-forge
dependencies:
  # The build
  - binutils
  - c-compiler
  - cxx-compiler
  - cmake
  - ninja
  - openmpi
  - bzip2
  - eigen
  - expat
  - fmt
  - hdf5
  - icu
  - libarchive
  - libboost-devel
  - libhwy
  - liblzma-devel
  - libxml2-devel
  - lz4-c
  - nlohmann_json
  - onednn=*=omp*  # Its other builds ignore our thread counts.
  - zlib
  - zstd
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
  - fasttext
  - gensim
  - gmock
  - gtest
  - pytest
  - time
  - unzip
  - xz
  - zip
