"""Prints how many cases passed and failed in the JUnit reports that are its arguments."""

import sys
from xml.etree import ElementTree

outcomes = [{child.tag for child in case} for path in sys.argv[1:] for case in ElementTree.parse(path).iter("testcase")]
failed = sum(bool(tags & {"failure", "error"}) for tags in outcomes)
passed = sum(not tags & {"failure", "error", "skipped"} for tags in outcomes)
print(passed, failed)
