"""The results of nightly shards, as JSON, JUnit XML and a summary."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from xml.etree import ElementTree

from . import files


@dataclass
class Case:
    name: str
    status: str = "passed"
    message: str = ""
    seconds: float = 0
    replay: str = ""
    output: str = ""


@dataclass
class Shard:
    seed: int
    index: int
    count: int
    platform: dict[str, str]
    cases: list[Case]

    @property
    def stem(self) -> str:
        return "nightly" if self.count == 1 else f"shard-{self.index}-of-{self.count}"

    def remove_earlier(self, folder: Path) -> None:
        """A shard that is killed must not be answered for by the one before it."""
        for suffix in ("json", "xml", "txt"):
            (folder / f"{self.stem}.{suffix}").unlink(missing_ok=True)

    def write(self, folder: Path) -> None:
        files.write_result(folder / f"{self.stem}.json", asdict(self))

    @staticmethod
    def read(path: Path) -> Shard:
        names = [field.name for field in fields(Shard)]
        result = files.read_result(path, *names)
        result["cases"] = [Case(**case) for case in result["cases"]]
        return Shard(*(result[name] for name in names))


def legal_in_xml(text: str) -> str:
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "?", text)


def add_suite(
    root: ElementTree.Element, name: str, properties: dict[str, str], cases: list[Case]
) -> None:
    counts = Counter(case.status for case in cases)
    suite = ElementTree.SubElement(
        root,
        "testsuite",
        name=name,
        tests=str(len(cases)),
        failures=str(counts["failed"]),
        skipped=str(counts["skipped"]),
        time=f"{sum(case.seconds for case in cases):.3f}",
    )
    listed = ElementTree.SubElement(suite, "properties")
    for key, value in {"format_version": str(files.FORMAT_VERSION), **properties}.items():
        ElementTree.SubElement(listed, "property", name=key, value=value)
    for case in cases:
        group, _, test = case.name.partition(".")
        element = ElementTree.SubElement(
            suite, "testcase", classname=group, name=test, time=str(case.seconds)
        )
        if case.status == "failed":
            ElementTree.SubElement(
                element, "failure", message=case.message
            ).text = f"{case.replay}\n{case.output}"
        elif case.status == "skipped":
            ElementTree.SubElement(element, "skipped", message=case.message)


def ran_nothing_large(cases: list[Case]) -> bool:
    # Geometry, and the known failures that are small, pass in any memory.
    large = [case for case in cases if ".Sweep" in case.name or case.name.startswith("Soak.")]
    return all(case.status == "skipped" for case in large or cases)


def report(shards: list[Shard], problems: list[str], stem: Path) -> bool:
    """Writes STEM.xml and STEM.txt, prints the summary, and returns whether the run passed."""
    cases = [case for shard in shards for case in shard.cases]
    if ran_nothing_large(cases) and not problems:
        problems = ["everything that needs real memory was skipped"]
    faults = [
        Case(f"Run.problem_{number}", "failed", problem)
        for number, problem in enumerate(problems, 1)
    ]
    counts = Counter(case.status for case in cases + faults)

    root = ElementTree.Element("testsuites")
    lines = [
        f"{'FAILED' if counts['failed'] else 'PASSED'}: {counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped"
    ]
    for shard in shards:
        properties = {"seed": str(shard.seed), **shard.platform}
        add_suite(root, shard.stem, properties, shard.cases)
        lines.append(
            f"shard {shard.index}/{shard.count}: "
            + ", ".join(f"{key} {value}" for key, value in properties.items())
        )
    if faults:
        add_suite(root, "run", {}, faults)
    for case in sorted(cases + faults, key=lambda case: case.status):
        if case.status != "passed":
            lines.append(f"{case.status} {case.name}: {case.message}")
        if case.status == "failed" and case.replay:
            lines.append(f"  replay: {case.replay}")

    files.write_text(
        stem.with_suffix(".xml"), legal_in_xml(ElementTree.tostring(root, "unicode")) + "\n"
    )
    files.write_text(stem.with_suffix(".txt"), "\n".join(lines) + "\n")
    print(*lines, sep="\n")
    return not counts["failed"]
