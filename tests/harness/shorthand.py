"""Writes model.yaml and mapping files from the short forms that scripts use."""

import re
import textwrap
from typing import Any

import yaml

from harness.project import Project

TABLE_FIELDS = {"time": "entity_effective_timestamp_expression", "cursor": "batch_expression"}
ATTRIBUTE_FIELDS = {
    "from": "transformation_expression",
    "strategy": "ingestion_strategy",
    "time": "attribute_effective_timestamp_expression",
}
ATTRIBUTE = re.compile(r"(?P<id>\w+) +(?:\((?P<members>.*?)\)|(?P<type>\w+(?:\(\d+, ?\d+\))?))")


def declare_entity(project: Project, entity: str, attributes: str) -> None:
    """Adds or replaces an entity. `attributes` is like "status STRING, price (amount NUMBER, currency UNIT)"."""
    model = _model(project)
    _put(model["entities"], {"id": entity, "attributes": _attributes(attributes)}, "id")
    _save(project, "model.yaml", {"model": model})


def declare_relationship(project: Project, source: str, name: str, target: str) -> None:
    model = _model(project)
    model.setdefault("relationships", []).append({"name": name, "source_entity_id": source, "target_entity_id": target})
    _save(project, "model.yaml", {"model": model})


def map_table(project: Project, entity: str, table: str, strategy: str, settings: dict[str, Any]) -> None:
    """Adds a table to the entity's mapping, or replaces the table of that name."""
    path = f"mappings/{entity.lower()}.yaml"
    mapping = _load(project, path, {"entity_id": entity, "mapping_groups": []})
    group = _group(mapping, settings.pop("group", "main"))
    for relationship, target in settings.pop("relationships", {}).items():
        entry = {"id": relationship, "source_table": table, "target_transformation_expression": target}
        _put(group.setdefault("relationships", []), entry, "id", "source_table")

    key = settings.pop("key", "id")
    attributes = settings.pop("attributes", _column_names(project, entity))
    fields = {
        "connection": "dev",
        "table": table,
        "primary_keys": key if isinstance(key, list) else [key],
        "ingestion_strategy": strategy,
        **_renamed(settings, TABLE_FIELDS),
    }
    if attributes:
        fields["attributes"] = [_mapped_attribute(attribute) for attribute in attributes]
    _put(group["tables"], fields, "table")
    _save(project, path, mapping)


def define_table(project: Project, name: str, settings: dict[str, Any]) -> None:
    """Writes a DEFINE TABLE block. Its source is by default the table of the same name in the connection `app`."""
    text = yaml.safe_dump({"source": {"connection": "app", "table": name}, **settings}, sort_keys=False, width=1000)
    project.write(f"models/{name}.sql", f"DEFINE TABLE {name}\n{textwrap.indent(text, '    ')}")


def _attributes(text: str) -> list[dict[str, Any]]:
    assert not ATTRIBUTE.sub("", text).strip(", \n"), f"not a list of attributes: {text}"
    return [
        {"id": match["id"], "type": match["type"]} if match["type"]
        else {"id": match["id"], "group": _attributes(match["members"])}
        for match in ATTRIBUTE.finditer(text)
    ]


def _mapped_attribute(attribute: str | dict[str, Any]) -> dict[str, Any]:
    fields = {"id": attribute} if isinstance(attribute, str) else _renamed(attribute, ATTRIBUTE_FIELDS)
    fields.setdefault("transformation_expression", fields["id"])
    return fields


def _column_names(project: Project, entity: str) -> list[str]:
    [declared] = [item for item in _model(project)["entities"] if item["id"].lower() == entity.lower()]
    return [member["id"] for attribute in declared["attributes"] for member in attribute.get("group", [attribute])]


def _group(mapping: dict[str, Any], name: str) -> Any:
    groups = mapping["mapping_groups"]
    if all(group["name"] != name for group in groups):
        groups.append({"name": name, "tables": []})
    return next(group for group in groups if group["name"] == name)


def _put(items: list[dict[str, Any]], new: dict[str, Any], *identity: str) -> None:
    """Replaces the item that agrees with `new` in the `identity` fields, or else appends."""
    for index, item in enumerate(items):
        if all(item[field] == new[field] for field in identity):
            items[index] = new
            return
    items.append(new)


def _renamed(fields: dict[str, Any], long_names: dict[str, str]) -> dict[str, Any]:
    return {long_names.get(name, name): value for name, value in fields.items()}


def _model(project: Project) -> Any:
    return _load(project, "model.yaml", {"model": {"id": "test", "entities": []}})["model"]


def _load(project: Project, path: str, default: dict[str, Any]) -> Any:
    return yaml.safe_load(project.read(path)) if (project.folder / path).exists() else default


def _save(project: Project, path: str, document: dict[str, Any]) -> None:
    project.write(path, yaml.safe_dump(document, sort_keys=False, width=1000))
