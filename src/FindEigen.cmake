# Eigen's own package refuses a request for an earlier major version, and 3.4 and 5 both serve.
find_package(Eigen3 CONFIG QUIET)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Eigen REQUIRED_VARS Eigen3_FOUND VERSION_VAR Eigen3_VERSION)
