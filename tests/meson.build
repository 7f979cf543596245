cpp.has_header('doctest/doctest.h', required: true)
cpp.has_header('protozero/pbf_reader.hpp', required: true)

fs = import('fs')

locations = configuration_data()
locations.set_quoted('ADA_PA_PROGRAM', program.full_path())
locations.set_quoted('ADA_PA_SOURCE_ROOT', meson.project_source_root())
locations.set_quoted('ADA_PA_GNU_TIME', find_program('time').full_path())
locations.set('ADA_PA_SANITIZED', get_option('b_sanitize') != 'none')
configure_file(output: 'locations.hpp', configuration: locations)

test_options = {
  'dependencies': [engine, cpp.find_library('rapidcheck', has_headers: 'rapidcheck.h')],
  'override_options': ['optimization=0'],  # compiling the tests takes longer than running them
}
fast_asserts = ['-DDOCTEST_CONFIG_SUPER_FAST_ASSERTS']

# These drive the program from outside, and sanitizers would only slow them down. They are linked last, so that
# the sanitised copy of an inline function wins.
drivers = ['e2e', 'properties', 'docs', 'packaging', 'support']

# Every source in these folders is built, so that no test can be forgotten.
folders = run_command('sh', '-c', 'find * -mindepth 1 -name "*.cpp" | cut -d/ -f1 | uniq', check: true).stdout().split()
suites = []
foreach folder : folders
  sources = run_command(list_sources, folder, check: true).stdout().split()
  flags = fast_asserts + (folder in drivers ? ['-fno-sanitize=all'] : [])
  suite = static_library(f'@folder@-tests', sources, cpp_args: flags, kwargs: test_options)
  suites = folder in drivers ? suites + [suite] : [suite] + suites
endforeach
test_program = executable('ada-pa-tests', 'main.cpp', link_whole: suites, cpp_args: fast_asserts, kwargs: test_options)

# A Meson test for each file keeps all cores busy. Its suites are the folders that it lies in.
foreach file : run_command('sh', '-c', 'grep -rl --include="*.cpp" TEST_CASE *', check: true).stdout().split()
  parents = []
  foreach part : fs.parent(file).split('/')
    parents += parents.length() == 0 ? part : parents[-1] / part
  endforeach
  test(
    file,
    test_program,
    args: f'--source-file=*tests/@file@',
    suite: parents,
    depends: program,
    timeout: 1800,
    priority: parents[0] in drivers ? 1 : 0,  # the long ones, which would otherwise end alone
  )
endforeach
