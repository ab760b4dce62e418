"""Statements of the manual that are checked against the build itself."""

import json
import re

from support import BUILD, ROOT, Test
from tool_test import TOOL


class Manual(Test):
    def test_the_tool_reports_the_listed_keys(self):
        page = (ROOT / "docs/tool.md").read_text()
        for command in "check", "info", "solve", "spgemm":
            listed = page.partition(f"## {command}\n")[2].partition("JSON:")[2].partition("\n\n")[0]
            matrix = [] if command == "check" else ["chain:3"]
            done = self.call(TOOL, command, *matrix, "--json", LONGSTRIDE_MAX_MEMORY="30M")
            report = json.loads(done.stdout)
            self.assertEqual(
                {*report, *report.get("cases", [{}])[0]},
                {*re.findall(r"`(\w+)`", listed), "backend", "device"},
            )

    def test_every_link_has_its_page_and_heading(self):
        for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
            for name, anchor in re.findall(r"]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
                target = page.parent / name if name else page
                self.assertTrue(target.exists(), f"{page.name}: {name}")
                if anchor:
                    headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
                    anchors = [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
                    self.assertIn(anchor, anchors, page.name)

    def test_the_only_mutable_statics_are_locks_and_the_pool(self):
        libraries = BUILD / "src/longstride/liblongstride.a", BUILD / "src/io/liblongstride_io.a"
        symbols = self.call("nm", "--format=sysv", *libraries).stdout
        ours = re.findall(r"(?m)^(_ZZ?NK?10longstride\S*) *\|.*\|(\S+)$", symbols)
        self.assertGreater(len(ours), 100)
        writable = re.compile(r"\.t?(bss|data)(?!\.rel\.ro)")
        mutable = [name for name, section in ours if writable.match(section)]
        allowed = re.compile("lock_instance|guard_first_launch|library_pool|map_boxes")
        self.assertEqual([name for name in mutable if not allowed.search(name)], [])

    def test_a_parents_fast_math_does_not_reach_exp_on_the_host(self):
        commands = json.loads((BUILD / "compile_commands.json").read_text())
        command = next(c["command"] for c in commands if c["file"].endswith("exp/host/exp.cpp"))
        self.assertEqual(re.findall(r"-f(?:no-)?fast-math", command)[-1:], ["-fno-fast-math"])
