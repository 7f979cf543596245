cpp.has_header('doctest/doctest.h', required: true)

locations = configuration_data()
locations.set_quoted('ADA_PA_PROGRAM', program.full_path())
locations.set_quoted('ADA_PA_SOURCE_ROOT', meson.project_source_root())
locations.set_quoted('ADA_PA_GNU_TIME', find_program('time').full_path())
configure_file(output: 'locations.hpp', configuration: locations)

test_program = executable(
  'ada-pa-tests',
  run_command('sh', '-c', 'find . -name "*.cpp" | cut -c3- | sort', check: true).stdout().split(),
  cpp_args: '-DDOCTEST_CONFIG_SUPER_FAST_ASSERTS',
  dependencies: [engine, cpp.find_library('rapidcheck', has_headers: 'rapidcheck.h')],
  override_options: 'optimization=0',  # compiling the tests takes longer than running them
)

# One Meson test for each folder of test cases.
folders = run_command('sh', '-c', 'grep -rl --include="*.cpp" TEST_CASE */ | cut -d/ -f1 | sort -u', check: true)
foreach folder : folders.stdout().split()
  test(folder, test_program, args: f'--source-file=*tests/@folder@/*', depends: program, timeout: 1800)
endforeach
