sources = files(
  'budget.cpp',
  'catalog.cpp',
  'error.cpp',
  'file.cpp',
  'limits.cpp',
  'names.cpp',
  'problems.cpp',
  'shared_names.cpp',
  'staged_file.cpp',
  'text.cpp',
  'text_arena.cpp',
  'text_buffer.cpp',
)
