"""Runs a script for IDA or Ghidra against a stand-in for its API, and prints what it would change."""

import runpy
import sys
from types import SimpleNamespace as Api

script, csv = sys.argv[1:]
BASE = 0x140000000
PROGRAM = "Renamed.exe"


def function(address: int, _name: None = None) -> None:
    print(f"function {address:#x}")


def name(address: int, text: str, _flags: int = 0) -> bool:
    print(f"name {address:#x} {text}")
    return True


sys.modules.update(
    {
        "ida_funcs": Api(add_func=function),
        "ida_kernwin": Api(ask_file=lambda *_: csv),
        "ida_nalt": Api(get_root_filename=lambda: PROGRAM, get_imagebase=lambda: BASE),
        "ida_name": Api(set_name=name, SN_NOCHECK=1, SN_FORCE=0x800),
        "ghidra.program.model.symbol": Api(SourceType=Api(IMPORTED=0)),
    }
)
runpy.run_path(
    script,
    {
        "currentProgram": Api(
            getName=lambda: PROGRAM,
            getImageBase=lambda: Api(add=lambda offset: BASE + offset),
            getGlobalNamespace=lambda: "",
            getSymbolTable=lambda: Api(createClass=lambda _parent, owner, _source: owner + "::"),
        ),
        "askFile": lambda *_: Api(getAbsolutePath=lambda: csv),
        "getNamespace": lambda *_: None,
        "getFunctionAt": lambda _: None,
        "disassemble": lambda _: None,
        "createFunction": function,
        "createLabel": lambda address, text, scope, *_: name(address, scope + text),
    },
)
