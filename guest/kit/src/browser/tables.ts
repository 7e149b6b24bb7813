// The rows and cells of tables.
import { collection } from "./collections";
import { define } from "./define";

const childrenNamed = (parent: Element, tag: RegExp) => [...parent.childNodes].filter((node): node is Element => node instanceof Element && tag.test(node.localName));

function rowsOf(parent: Element): Element[] {
  if (parent.localName !== "table") return childrenNamed(parent, /^tr$/);
  return [/^thead$/, /^(tbody|tr)$/, /^tfoot$/].flatMap((tag) => childrenNamed(parent, tag)).flatMap((part) => (part.localName === "tr" ? part : rowsOf(part)));
}

const cellsOf = (row: Element) => childrenNamed(row, /^t[dh]$/);

function checkIndex(method: string, index: number, most: number): void {
  if (index < -1 || index > most) throw new DOMException(`Failed to execute '${method}': The index provided (${index}) is outside the range [-1, ${most}].`, "IndexSizeError");
}

function insertAt(method: string, tag: string, siblings: Element[], index: number, parent: () => Element): Element {
  checkIndex(method, index, siblings.length);
  const before = siblings[index] ?? null;
  return ((before ?? siblings.at(-1))?.parentElement ?? parent()).insertBefore(document.createElement(tag), before);
}

function deleteAt(method: string, siblings: Element[], index: number): void {
  checkIndex(method, index, siblings.length - 1);
  siblings.at(index)?.remove();
}

for (const { prototype } of [HTMLTableElement, HTMLTableSectionElement]) {
  define(prototype as Element, {
    get rows() {
      return collection(() => rowsOf(this));
    },
    insertRow(index = -1): Element {
      const body = () => (this instanceof HTMLTableElement ? (childrenNamed(this, /^tbody$/).at(-1) ?? this.createTBody()) : this);
      return insertAt("insertRow", "tr", rowsOf(this), index, body);
    },
    deleteRow(index: number): void {
      deleteAt("deleteRow", rowsOf(this), index);
    },
  });
}

for (const [property, name, tag] of [["caption", "Caption", "caption"], ["tHead", "THead", "thead"], ["tFoot", "TFoot", "tfoot"]] as const) {
  const partOf = (table: Element): Element | null => childrenNamed(table, new RegExp(`^${tag}$`))[0] ?? null;
  define(HTMLTableElement.prototype as Element, {
    get [property]() {
      return partOf(this);
    },
    ["create" + name](this: Element): Element {
      return partOf(this) ?? this.insertBefore(document.createElement(tag), tag === "tfoot" ? null : this.firstChild);
    },
    ["delete" + name](this: Element): void {
      partOf(this)?.remove();
    },
  });
}

define(HTMLTableElement.prototype, {
  get tBodies() {
    return collection(() => childrenNamed(this, /^tbody$/));
  },
  createTBody(): Element {
    return this.insertBefore(document.createElement("tbody"), childrenNamed(this, /^tfoot$/)[0] ?? null);
  },
});

define(HTMLTableRowElement.prototype, {
  get cells() {
    return collection(() => cellsOf(this));
  },
  get rowIndex(): number {
    const table = this.closest("table");
    return table ? rowsOf(table).indexOf(this) : -1;
  },
  get sectionRowIndex(): number {
    return this.parentElement ? rowsOf(this.parentElement).indexOf(this) : -1;
  },
  insertCell(index = -1): Element {
    return insertAt("insertCell", "td", cellsOf(this), index, () => this);
  },
  deleteCell(index: number): void {
    deleteAt("deleteCell", cellsOf(this), index);
  },
});

define(HTMLTableCellElement.prototype, {
  get cellIndex(): number {
    return this.parentElement ? cellsOf(this.parentElement).indexOf(this) : -1;
  },
});
