# Turns every script and style sheet below this folder into an entry of the table in sinks/html/html_page.cpp.
# Meson configures again when one of them changes.
fs = import('fs')

page_entries = []
foreach name : run_command('sh', '-c', 'find * -name "*.css" -o -name "*.js" | LC_ALL=C sort', check: true).stdout().split()
  page_entries += '{"@0@", R"page_file('.format(name) + fs.read(name) + ')page_file"}'
endforeach
configure_file(input: 'files.inc.in', output: 'files.inc', configuration: {'entries': ',\n'.join(page_entries)})
