"""Prints page/src/protocol.d.ts: the TypeScript declarations of `Probe` and of every type that it sends or receives."""

import dataclasses
import inspect
from collections.abc import Callable, Iterator
from types import NoneType, UnionType
from typing import (
    Any,
    Literal,
    NotRequired,
    Required,
    TypeAliasType,
    get_args,
    get_origin,
    get_type_hints,
    is_typeddict,
)

from pydantic import BaseModel
from pydantic.alias_generators import to_camel

from surefoot.browser.probe import Probe
from surefoot.browser.probe_protocol import JsonOf
from surefoot.core.lexicon.page_patterns import PAGE_PATTERNS

PRIMITIVES = {str: "string", int: "number", float: "number", bool: "boolean", NoneType: "null"}

type Fields = dict[str, tuple[Any, bool]]
"""The type of each key, and whether the key is required."""


def list_fields(model: Any) -> Fields:
    if issubclass(model, BaseModel):
        return {name: (field.annotation, field.is_required()) for name, field in model.model_fields.items()}
    hints = get_type_hints(model)
    if is_typeddict(model):
        return {name: (hint, name in model.__required_keys__) for name, hint in hints.items()}
    return {
        field.name: (hints[field.name], field.default is field.default_factory is dataclasses.MISSING)
        for field in dataclasses.fields(model)
    }


class DeclarationWriter:
    def __init__(self) -> None:
        self.declarations: dict[str, str] = {}

    def format_type(self, hint: Any) -> str:
        """Return the TypeScript for `hint`, and declare the named types in it."""
        origin, arguments = get_origin(hint), get_args(hint)
        if isinstance(hint, TypeAliasType):
            return self._format_alias(hint)
        if origin is Literal:
            return " | ".join(f'"{value}"' for value in arguments)
        if origin in (Required, NotRequired):
            return self.format_type(arguments[0])
        parts = [self.format_type(argument) for argument in arguments]
        if origin is UnionType:
            return " | ".join(parts)
        if origin is list:
            return f"Array<{parts[0]}>"
        if origin is tuple:
            return f"[{', '.join(parts)}]"
        if origin is dict:
            return f"Record<{', '.join(parts)}>"
        return PRIMITIVES.get(hint) or self._declare_interface(hint.__name__, list_fields(hint))

    def format_method(self, name: str, method: Callable[..., Any]) -> str:
        hints = get_type_hints(method)
        parameters = list(inspect.signature(method).parameters)[1:]
        arguments = ", ".join(
            f"{to_camel(parameter)}: {self.format_type(hints[parameter])}" for parameter in parameters
        )
        result = "void" if hints["return"] is NoneType else self.format_type(hints["return"])
        return f"  {name}({arguments}): Awaitable<{result}>;"

    def _format_alias(self, alias: TypeAliasType) -> str:
        marker = next((argument for argument in get_args(alias.__value__) if isinstance(argument, JsonOf)), None)
        if not marker:
            return self.format_type(alias.__value__)
        if not marker.omitted and not marker.added:
            return self.format_type(marker.model)
        fields = list_fields(marker.model)
        for name in marker.omitted:
            del fields[name]
        fields |= {name: (hint, get_origin(hint) is Required) for name, hint in marker.added.items()}
        return self._declare_interface(alias.__name__, fields)

    def _declare_interface(self, name: str, fields: Fields) -> str:
        members = "".join(
            f"  {key}{'' if is_required else '?'}: {self.format_type(hint)};\n"
            for key, (hint, is_required) in fields.items()
        )
        self.declarations[name] = f"export interface {name} {{\n{members}}}\n"
        return name


def iterate_probe_calls() -> Iterator[tuple[str, Callable[..., Any]]]:
    """Yield the JavaScript name and the method of each JSON call."""
    for name, method in vars(Probe).items():
        if inspect.isfunction(method) and {"_call", "queue_probe_call"} & set(method.__code__.co_names):
            if to_camel(name) not in method.__code__.co_consts:
                raise ValueError(f"Probe.{name} must call the probe function {to_camel(name)}.")
            yield to_camel(name), method


def generate_declarations() -> str:
    writer = DeclarationWriter()
    methods = "\n".join(writer.format_method(name, method) for name, method in iterate_probe_calls())
    lexicon_names = "".join(f'\n  | "{name}"' for name in PAGE_PATTERNS)
    return "\n".join(
        [
            "// Generated from browser/probe.py by `./dev build`. Do not edit.\n",
            "type Awaitable<T> = T | Promise<T>;\n",
            f"export type LexiconName ={lexicon_names};\n",
            f"export interface ProbeApi {{\n{methods}\n}}\n",
            *(declaration for _, declaration in sorted(writer.declarations.items())),
        ]
    )


if __name__ == "__main__":
    print(generate_declarations(), end="")
