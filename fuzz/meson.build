harness = static_library('harness', 'harness.cpp', dependencies: engine, build_by_default: false)

# Without -Dfuzz the targets are not linked, but lint still finds how to compile them.
foreach name : [
  'batch_state',
  'cpu_ops',
  'ge_log',
  'job_files',
  'kernel_table',
  'ops_report',
  'settings',
  'small_grammars',
  'step_records',
  'step_table',
  'timeline',
]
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
