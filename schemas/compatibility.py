"""What would break a program that was written against an earlier set of documents."""

from collections.abc import Iterator, Mapping

from schemas.shapes import Comparison, Json, resolved

_INPUTS = ("request.json", "client-frame.json")


def breaking_changes(released: Mapping[str, Json], current: Mapping[str, Json]) -> list[str]:
    found: list[str] = []
    for name, old in released.items():
        if (new := current.get(name)) is None:
            found.append(f"{name}: removed")
        elif "asyncapi" in old:
            found += _channels(old, new)
        elif "openapi" in old:
            found += _routes(old, new)
        else:
            found += Comparison(old, new, is_input=name in _INPUTS).breaks(name, old, new)
    return sorted(set(found))


def _channels(old: Json, new: Json) -> Iterator[str]:
    """The payloads are files of their own, and are compared as such."""
    yield from sorted(f"{offer}: removed" for offer in _offers(old) - _offers(new))


def _offers(document: Json) -> set[str]:
    offers = set()
    for operation in document["operations"].values():
        address = resolved(operation["channel"], document)["address"]
        for verb, part in ((operation["action"], operation), ("reply", operation.get("reply", {}))):
            for reference in part.get("messages", ()):
                message = resolved(reference, document)
                payload = message["payload"].get("schema", {}).get("$ref", "text")
                offers.add(offer := f"{address} {verb} {payload.removeprefix('./')}")
                headers = message.get("headers", {}).get("properties", ())
                offers |= {f"{offer} with the header {name}" for name in headers}
    return offers


def _routes(old: Json, new: Json) -> Iterator[str]:
    inputs, outputs = Comparison(old, new, is_input=True), Comparison(old, new, is_input=False)
    for path, methods in old["paths"].items():
        for method, was in methods.items():
            route = f"{method.upper()} {path}"
            if (now := new["paths"].get(path, {}).get(method)) is None:
                yield f"{route}: removed"
                continue
            if now.get("security") and not was.get("security"):
                yield f"{route}: now needs a key"
            yield from inputs.breaks(f"{route} parameters", _parameters(was), _parameters(now))
            old_body, new_body = was.get("requestBody", {}), now.get("requestBody", {})
            if new_body.get("required") and not old_body.get("required"):
                yield f"{route} body: now required"
            yield from _content(inputs, f"{route} body", old_body, new_body)
            for status, response in was["responses"].items():
                if (answer := now["responses"].get(status)) is None:
                    yield f"{route} {status}: removed"
                else:
                    yield from _content(outputs, f"{route} {status}", response, answer)


def _parameters(operation: Json) -> Json:
    """As the schema of one object."""
    named = {f"{p['in']}:{p['name']}": p for p in operation.get("parameters", ())}
    return {
        "type": "object",
        "properties": {name: parameter["schema"] for name, parameter in named.items()},
        "required": [name for name, parameter in named.items() if parameter.get("required")],
    }


def _content(comparison: Comparison, place: str, old: Json, new: Json) -> Iterator[str]:
    for media, was in old.get("content", {}).items():
        if (now := new.get("content", {}).get(media)) is None:
            yield f"{place} {media}: removed"
        else:
            yield from comparison.breaks(place, was.get("schema", {}), now.get("schema", {}))
