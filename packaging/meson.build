install_data(
  'completion.bash',
  rename: 'ada-pa',
  install_dir: share_dir / 'bash-completion/completions',
)
install_data('../skills/ada-pa/SKILL.md', install_dir: share_dir / 'ada-pa/skills/ada-pa')

# The page takes its commands and options from --help, so it needs a program that runs here.
if not meson.is_cross_build()
  custom_target(
    output: 'ada-pa.1',
    input: ['make_man_page.py', 'ada-pa.1.in'],
    command: [python, '@INPUT@', program, meson.project_version()],
    capture: true,
    install: true,
    install_dir: man_dir / 'man1',
  )
endif

executable('launcher', 'launcher.cpp', link_args: '-static', build_by_default: false)
