"""Print the man page: the template, with what --help says of each command.

Usage: make_man_page.py TEMPLATE PROGRAM VERSION
"""
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path


def escaped(text: str) -> str:
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq").replace("µ", "\\(mc")


def roff(help_text: str) -> Iterator[str]:
    for line in re.sub(r"(-\w), *--", r"\1, --", help_text).splitlines():
        if heading := re.fullmatch(r"(\w.{,40}):", line):
            yield f".SS {escaped(heading[1])}"
        elif entry := re.fullmatch(r" {2,12}(\S.*?) {2,}(\S.*)", line):
            yield f".TP\n\\fB{escaped(entry[1])}\\fR\n{escaped(entry[2])}"
        elif re.match(r"  (-|ada-pa )", line):
            yield f".TP\n\\fB{escaped(line.strip())}\\fR"
        elif line.strip():
            yield f".br\n{escaped(line.strip())}"


def main() -> None:
    template, program, version = sys.argv[1:]

    def help_of(*command: str) -> str:
        return subprocess.check_output([Path(program).resolve(), *command, "--help"], encoding="utf-8")

    main_help = help_of()
    lines = [".SH OPTIONS", *roff(main_help[main_help.index("\n\n", main_help.index("[OPTIONS]")):])]
    for command in re.findall(r"^ +(\w+)  ", main_help.split("\nCommands")[1].split("\n\n")[0], re.MULTILINE):
        lines += [f".SH ADA\\-PA {command.upper()}", *roff(help_of(command))]
    page = Path(template).read_text(encoding="utf-8")
    sys.stdout.buffer.write(page.replace("@VERSION@", version).replace("@HELP@", "\n".join(lines)).encode())


if __name__ == "__main__":
    main()
