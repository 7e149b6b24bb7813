// HTML's own parsing rules, from parse5, building linkedom's nodes.
import { Parser, Tokenizer, serialize, serializeOuter, html, type Token, type TreeAdapter, type TreeAdapterTypeMap } from "parse5";
import { define, noop } from "./define";

type Nodes = TreeAdapterTypeMap<Node, ParentNode, ChildNode, Document, DocumentFragment, Element, Comment, Text, HTMLTemplateElement, DocumentType>;

/** The scripts that a parser made. Inserting one does not run it. */
export const parsedScripts = new WeakSet<Element>();

const spaces = /[ \t\n\f]*/y;
const words = /[^<&\0\r]*/y;
const quoted = /[^"'&\0\r]*/y;
const [LESS_THAN, DASH] = [60, 45];

/** Takes a stretch of plain characters at once, where parse5 makes several calls for each. */
class QuickTokenizer extends Tokenizer {
  #skip(plain: RegExp): void {
    const input = this.preprocessor;
    plain.lastIndex = input.pos + 1;
    if (plain.test(input.html)) input.pos = (this.runEnd = plain.lastIndex) - 1;
  }
  #took(code: number): boolean {
    return code > 0 && this.runEnd === this.preprocessor.pos + 1 && this.preprocessor.html.charCodeAt(this.preprocessor.pos) === code;
  }
  protected override _stateData(code: number): void {
    super._stateData(code);
    if (code !== LESS_THAN && this.#took(code)) this.#skip(code <= 32 ? spaces : words);
  }
  #rawText(code: number): void {
    if (code === LESS_THAN || code === DASH || !this.#took(code)) return;
    const input = this.preprocessor;
    const end = input.html.indexOf("<", input.pos);
    input.pos = (this.runEnd = end < 0 ? input.html.length : end) - 1;
  }
  protected override _stateScriptData(code: number): void {
    super._stateScriptData(code);
    this.#rawText(code);
  }
  protected override _stateRawtext(code: number): void {
    super._stateRawtext(code);
    this.#rawText(code);
  }
  protected override _stateAttributeValueDoubleQuoted(code: number): void {
    super._stateAttributeValueDoubleQuoted(code);
    if (this.#took(code)) this.#skip(quoted);
  }
}

const nameOf = ({ prefix, name }: Token.Attribute) => (prefix ? `${prefix}:${name}` : name);

function insertText(parent: ParentNode, text: string, before: ChildNode | null = null): void {
  const previous = before ? before.previousSibling : parent.lastChild;
  if (previous?.nodeType === Node.TEXT_NODE) (previous as Text).data += text;
  else parent.insertBefore((parent.ownerDocument ?? (parent as Document)).createTextNode(text), before);
}

function adapter(owner: Document, made: (element: Element) => void = noop): TreeAdapter<Nodes> {
  let mode = html.DOCUMENT_MODE.NO_QUIRKS;
  return {
    createDocument: () => owner,
    createDocumentFragment: () => owner.createDocumentFragment(),
    createCommentNode: (data) => owner.createComment(data),
    createTextNode: (data) => owner.createTextNode(data),
    createElement(tag, namespace, attributes) {
      const element = namespace === html.NS.SVG ? owner.createElementNS(namespace, tag) : owner.createElement(tag);
      if (namespace === html.NS.MATHML) define(element, { namespaceURI: namespace });
      if (tag === "script") parsedScripts.add(element);
      for (let i = 0; i < attributes.length; i++) element.setAttribute(nameOf(attributes[i]), attributes[i].value);
      made(element);
      return element;
    },
    adoptAttributes(element, attributes) {
      for (const { name, value } of attributes) if (!element.hasAttribute(name)) element.setAttribute(name, value);
    },
    appendChild: (parent, node) => void parent.insertBefore(node, null),
    insertBefore: (parent, node, before) => void parent.insertBefore(node, before),
    insertText,
    insertTextBefore: insertText,
    detachNode: (node) => node.remove(),
    getTemplateContent: (template) => template.content,
    setTemplateContent: noop,
    setDocumentType: noop,
    setDocumentMode: (_document, to) => void (mode = to),
    getDocumentMode: () => mode,
    // linkedom keeps attributes last first.
    getAttrList: (element) => element.getAttributeNames().reverse().map((name) => ({ name, value: element.getAttributeNode(name)?.value ?? "" })),
    getChildNodes: (node) => [...node.childNodes],
    getFirstChild: (node) => node.firstChild,
    getParentNode: (node) => node.parentNode,
    getTagName: (element) => element.localName,
    getNamespaceURI: (element) => element.namespaceURI as html.NS,
    getTextNodeContent: (node) => node.data,
    getCommentNodeContent: (node) => node.data,
    getDocumentTypeNodeName: (node) => node.name,
    getDocumentTypeNodePublicId: () => "",
    getDocumentTypeNodeSystemId: () => "",
    isElementNode: (node): node is Element => node.nodeType === Node.ELEMENT_NODE,
    isTextNode: (node): node is Text => node.nodeType === Node.TEXT_NODE,
    isCommentNode: (node): node is Comment => node.nodeType === Node.COMMENT_NODE,
    isDocumentTypeNode: (node): node is DocumentType => node.nodeType === Node.DOCUMENT_TYPE_NODE,
    getNodeSourceCodeLocation: () => undefined,
    setNodeSourceCodeLocation: noop,
    updateNodeSourceCodeLocation: noop,
  };
}

function quicken(parser: Parser<Nodes>): Parser<Nodes> {
  const { state, inForeignNode } = parser.tokenizer;
  parser.tokenizer = Object.assign(new QuickTokenizer(parser.options, parser), { state, inForeignNode });
  return parser;
}

/** A parser that fills an empty document as text is written to its tokenizer. It tells of each element, and of each script's end. */
export function documentParser(owner: Document, made?: (element: Element) => void, scriptEnded?: (script: Element) => void): Parser<Nodes> {
  return quicken(new Parser<Nodes>({ treeAdapter: adapter(owner, made) }, owner, null, scriptEnded));
}

/** The nodes that a text gives as the content of `context`. */
export function parseFragment(context: Element, text: string): DocumentFragment {
  const owner = context.ownerDocument;
  if (!/[<&]/.test(text)) {
    const fragment = owner.createDocumentFragment();
    if (text) fragment.append(text);
    return fragment;
  }
  const parser = quicken(Parser.getFragmentParser<Nodes>(context, { treeAdapter: adapter(owner) }));
  parser.tokenizer.write(text, true);
  return parser.getFragment();
}

const writing = { treeAdapter: adapter(document) };

/** An element's content as HTML. */
export const innerMarkup = (parent: ParentNode): string => serialize<Nodes>(parent, writing);
export const outerMarkup = (element: Element): string => serializeOuter<Nodes>(element, writing);
