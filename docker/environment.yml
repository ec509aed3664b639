# The current releases that the container image is built on. Without apt, build with them too:
#
#   micromamba create -n deadeye -f docker/environment.yml
#   micromamba run -n deadeye tools/run
name: deadeye
channels:
  - conda-forge
dependencies:
  - assimp=6.0.5
  - binutils=2.46.1
  - cmake=4.4.4
  - cxx-compiler=2.0.0
  - libabseil=20260526.0
  - libboost-headers=1.91.0
  - libgrpc=1.83.1
  - libhwy=1.4.0
  - libnghttp2=1.68.1
  - libpng=1.6.59
  - libprotobuf=7.35.1
  - ninja=1.13.2
  - openssl=3.6.5
  - pkg-config=0.29.2
  - prometheus-cpp=1.3.0
  - rapidjson=1.1.0.post20250205
  - spdlog=1.17.0
  - tinyobjloader=2.0.0rc13
  - zlib=1.3
