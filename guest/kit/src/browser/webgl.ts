// WebGL 1 and 2 with no graphics behind them: every shader compiles, and nothing is drawn.
import { define, defineClasses, noop, noops } from "./define";
import type { PlatformNames } from "./lacks";
import { gaveArtifactMadeUp, gaveMadeUp } from "./madeup";
import { page } from "./page";
import { webgl1, webgl2 } from "./webgl-constants";

const GL = { ...webgl1, ...webgl2 };
const byNumber = (values: Record<string, unknown>) => new Map(Object.entries(values).map(([name, value]) => [GL[name], value]));

const parameters = byNumber({
  ...{ VENDOR: "WebKit", RENDERER: "WebKit WebGL", MAX_VIEWPORT_DIMS: Int32Array.of(16384, 16384) },
  ...{ MAX_TEXTURE_SIZE: 16384, MAX_CUBE_MAP_TEXTURE_SIZE: 16384, MAX_RENDERBUFFER_SIZE: 16384, MAX_3D_TEXTURE_SIZE: 2048 },
  ...{ MAX_TEXTURE_IMAGE_UNITS: 16, MAX_VERTEX_TEXTURE_IMAGE_UNITS: 16, MAX_COMBINED_TEXTURE_IMAGE_UNITS: 32, MAX_VERTEX_ATTRIBS: 16 },
  ...{ MAX_VERTEX_UNIFORM_VECTORS: 4096, MAX_FRAGMENT_UNIFORM_VECTORS: 1024, MAX_VARYING_VECTORS: 30, MAX_ARRAY_TEXTURE_LAYERS: 2048 },
  ...{ MAX_SAMPLES: 4, MAX_DRAW_BUFFERS: 8, MAX_COLOR_ATTACHMENTS: 8, MAX_UNIFORM_BUFFER_BINDINGS: 24, MAX_UNIFORM_BLOCK_SIZE: 65536 },
  ...{ ALIASED_LINE_WIDTH_RANGE: Float32Array.of(1, 1), ALIASED_POINT_SIZE_RANGE: Float32Array.of(1, 1024) },
});

/** Extensions by name, with their members: those of both versions, of WebGL 1 alone, and of WebGL 2 alone. */
const inBoth = {
  OES_texture_float_linear: {}, EXT_color_buffer_half_float: {}, EXT_float_blend: {},
  EXT_texture_filter_anisotropic: { TEXTURE_MAX_ANISOTROPY_EXT: 0x84fe, MAX_TEXTURE_MAX_ANISOTROPY_EXT: 0x84ff },
  WEBGL_debug_renderer_info: { UNMASKED_VENDOR_WEBGL: 0x9245, UNMASKED_RENDERER_WEBGL: 0x9246 },
  WEBGL_lose_context: noops("loseContext restoreContext"),
};
parameters.set(0x84ff, 16).set(0x9245, "Cellblock").set(0x9246, "Cellblock");
const extensions1: Record<string, object> = {
  ...inBoth,
  OES_texture_float: {}, OES_texture_half_float_linear: {}, OES_element_index_uint: {}, OES_standard_derivatives: {},
  EXT_frag_depth: {}, EXT_shader_texture_lod: {}, WEBGL_color_buffer_float: {},
  OES_texture_half_float: { HALF_FLOAT_OES: 0x8d61 },
  WEBGL_depth_texture: { UNSIGNED_INT_24_8_WEBGL: 0x84fa },
  EXT_blend_minmax: { MIN_EXT: 0x8007, MAX_EXT: 0x8008 },
  WEBGL_draw_buffers: noops("drawBuffersWEBGL"),
  ANGLE_instanced_arrays: noops("drawArraysInstancedANGLE drawElementsInstancedANGLE vertexAttribDivisorANGLE"),
  OES_vertex_array_object: { createVertexArrayOES: () => ({}), ...noops("bindVertexArrayOES deleteVertexArrayOES") },
};
const extensions2: Record<string, object> = { ...inBoth, EXT_color_buffer_float: {} };

const kinds = "Buffer Framebuffer Program Renderbuffer Shader Texture UniformLocation Query Sampler Sync TransformFeedback VertexArrayObject";
const handles = Object.fromEntries(kinds.split(" ").map((kind) => ["WebGL" + kind, class {}]));
const maker = (kind: string) => () => new handles["WebGL" + kind]();
const asked = "asking WebGL about a graphics card or a shader, whose answers are made up here";
const sources = new WeakMap<object, string>();

function context(version: 1 | 2, extensions: Record<string, object>) {
  class Context {
    #attributes: object;
    #locations: string[] = [];

    constructor(public canvas: HTMLCanvasElement, attributes?: object) {
      this.#attributes = { alpha: true, antialias: true, depth: true, stencil: false, premultipliedAlpha: true, preserveDrawingBuffer: false, ...attributes };
    }
    get drawingBufferWidth() {
      return this.canvas.width;
    }
    get drawingBufferHeight() {
      return this.canvas.height;
    }
    getContextAttributes() {
      return { ...this.#attributes };
    }
    getParameter(name: number): unknown {
      if (name === GL.VERSION) return `WebGL ${version}.0`;
      if (name === GL.SHADING_LANGUAGE_VERSION) return `WebGL GLSL ES ${version === 1 ? "1.0" : "3.00"}`;
      if (name === GL.VIEWPORT || name === GL.SCISSOR_BOX) return Int32Array.of(0, 0, this.canvas.width, this.canvas.height);
      if (!parameters.has(name)) gaveArtifactMadeUp(asked);
      return parameters.get(name) ?? null;
    }
    getExtension(name: string): object | null {
      if (Object.hasOwn(extensions, name)) return extensions[name];
      gaveArtifactMadeUp(asked);
      return null;
    }
    // A program lists no uniforms or attributes, which spares a library the work of uploading them.
    getProgramParameter(_program: object, name: number): boolean | number {
      if (name === GL.LINK_STATUS || name === GL.VALIDATE_STATUS) return true;
      gaveArtifactMadeUp(asked);
      return 0;
    }
    getAttribLocation(_program: object, name: string): number {
      return this.#locations.includes(name) ? this.#locations.indexOf(name) : this.#locations.push(name) - 1;
    }
  }
  const constants = version === 1 ? webgl1 : GL;
  Object.assign(Context, constants);
  define(Context.prototype, {
    ...constants,
    ...Object.fromEntries("Buffer Framebuffer Program Renderbuffer Shader Texture".split(" ").map((kind) => ["create" + kind, maker(kind)])),
    ...{ drawingBufferColorSpace: "srgb", unpackColorSpace: "srgb", drawingBufferFormat: GL.RGBA8 },
    getUniformLocation: maker("UniformLocation"),
    getSupportedExtensions: () => Object.keys(extensions),
    getShaderPrecisionFormat: () => ({ rangeMin: 127, rangeMax: 127, precision: 23 }),
    getShaderParameter: (_shader: object, name: number) => name === GL.COMPILE_STATUS,
    shaderSource(shader: object, source: string): void {
      if (!(shader instanceof handles.WebGLShader)) throw new TypeError("Failed to execute 'shaderSource': parameter 1 is not of type 'WebGLShader'.");
      sources.set(shader, source);
    },
    getShaderSource: (shader: object) => sources.get(shader) ?? "",
    ...{ getShaderInfoLog: () => "", getProgramInfoLog: () => "", getError: () => GL.NO_ERROR, isContextLost: () => false },
    checkFramebufferStatus: () => GL.FRAMEBUFFER_COMPLETE,
    readPixels: () => gaveMadeUp("reading a canvas's pixels, which are always blank here"),
  });
  return Context;
}

const Context1 = context(1, extensions1);
const Context2 = context(2, extensions2);
define(Context2.prototype, {
  ...{ createQuery: maker("Query"), createSampler: maker("Sampler"), fenceSync: maker("Sync") },
  ...{ createTransformFeedback: maker("TransformFeedback"), createVertexArray: maker("VertexArrayObject") },
  ...{ clientWaitSync: () => GL.ALREADY_SIGNALED, getUniformBlockIndex: () => 0 },
});
defineClasses({ ...handles, WebGLRenderingContext: Context1, WebGL2RenderingContext: Context2 });

/** Gives each context the rest of the methods that Chrome's has, and no other. */
export function finishWebGL(platform: PlatformNames): void {
  function unanswered(): null {
    gaveArtifactMadeUp(asked);
    return null;
  }
  for (const { name, prototype } of [Context1, Context2]) {
    for (const member of platform[name]) {
      if (!(member in prototype) && member !== "canvas") define(prototype, { [member]: /^(get|is)/.test(member) ? unanswered : noop });
    }
  }
}

const contexts = new WeakMap<object, object>();
const classOfKind = new Map([["webgl", Context1], ["experimental-webgl", Context1], ["webgl2", Context2]]);
const { getContext } = HTMLCanvasElement.prototype;

define(HTMLCanvasElement.prototype, {
  getContext(kind: string, attributes?: object): object | null {
    const [Context, made] = [classOfKind.get(kind), contexts.get(this)];
    // A canvas keeps the kind of context that it was first asked for.
    if (made) return Context && made instanceof Context ? made : null;
    if (!Context) return getContext.call(this, kind, attributes);
    page.inert("WebGL");
    const fresh = new Context(this, attributes);
    contexts.set(this, fresh);
    return fresh;
  },
});
