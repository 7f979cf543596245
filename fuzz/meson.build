harness = static_library('harness', 'harness.cpp', dependencies: engine, build_by_default: false)

# Without -Dfuzz the targets are not linked, but lint still finds how to compile them.
foreach name : run_command('sh', '-c', 'basename -s _fuzzer.cpp *_fuzzer.cpp', check: true).stdout().split()
  executable(
    f'@name@_fuzzer',
    f'@name@_fuzzer.cpp',
    link_whole: harness,
    dependencies: engine,
    override_options: ['unity=off'],
    link_args: '-fsanitize=fuzzer',
    build_by_default: get_option('fuzz'),
  )
endforeach
