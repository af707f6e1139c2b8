"""Formats results as JUnit XML: one suite per recording, and one case per invariant."""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from surefoot.trajectories.results import Result

_INVALID_XML_CHARACTERS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def format_junit_xml(results: Sequence[Result]) -> bytes:
    root = Element("testsuites", name="trajectories")
    for result in results:
        suite = SubElement(root, "testsuite", name=result.name, time=f"{result.seconds:.4f}")
        verified = str(result.is_verified and not result.error).lower()
        SubElement(SubElement(suite, "properties"), "property", name="verified", value=verified)
        for title, problem in ({"readable": result.error} if result.error else result.failures).items():
            case = SubElement(suite, "testcase", classname=result.name, name=title)
            if problem:
                tag = "error" if result.error else "failure"
                SubElement(case, tag, message=problem.partition("\n")[0]).text = problem
    for element in (root, *root):
        for attribute, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            element.set(attribute, str(len(list(element.iter(tag)))))
    indent(root)
    text = _INVALID_XML_CHARACTERS.sub("\ufffd", tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'.encode()
