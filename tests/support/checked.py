"""What the tests of `glheap check` share."""
import json

from harness import glheap, need


def check(*arguments, status=1, **options):
    """Runs `glheap check` and returns its JSON."""
    need("valgrind")
    return json.loads(glheap("check", "--json", *arguments, status=status, **options).stdout)


def found(result):
    return [(error["kind"], error["object"], error.get("field")) for error in result["errors"]]


def only(result, kind):
    [error] = [error for error in result["errors"] if error["kind"] == kind]
    return error
