# A conda package of this checkout: rattler-build build --recipe tools/install/recipe.yaml
package:
  name: wordshard
  version: 0.4.0

source:
  path: ../..

build:
  number: 0
  script:
    - cmake -S . -B build-package -G Ninja -DWORDSHARD_TESTS=OFF $CMAKE_ARGS
      -DCMAKE_INSTALL_PREFIX="$PREFIX" -DWORDSHARD_PYTHON_FOLDER="$SP_DIR"
      -DPython_EXECUTABLE="$PYTHON"
    - cmake --build build-package --parallel "$CPU_COUNT"
    - cmake --install build-package

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - sysroot_${{ target_platform }} 2.28.*  # The C library of RHEL 8, which many clusters run.
    - cmake
    - ninja
  host:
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
    - onednn * omp*
    - openmpi
    - pybind11
    - python
    - zlib
    - zstd
    # These hold Python and HDF5 to versions that they have been built for.
    - h5py
    - matplotlib-base
    - scipy
  run:
    - h5py
    - matplotlib-base
    - numpy
    - onednn * omp*
    - python
    - scipy

tests:
  - python:
      imports: [wordshard]
      pip_check: false
  - script:
      - export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
      - mpirun -np 2 wordshard train --method glove --corpus "$PREFIX/share/doc/wordshard/README.md"
        --output model.h5
      - wordshard neighbors model.h5 the

about:
  summary: Trains and compares word vectors, on threads and MPI ranks
