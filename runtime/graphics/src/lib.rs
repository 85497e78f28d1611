//! XNA 4.0's graphics model, on either renderer. Games use it as `cna::graphics`.
//!
//! Everything is checked here, once, before a [`Renderer`] sees it.

mod buffer;
mod device;
mod effect;
mod error;
mod model;
mod query;
mod resource;
mod shader_effect;
mod sprite;
mod stock;
mod texture;
mod vertex;
mod viewport;

pub use buffer::{Index, IndexBuffer, VertexBuffer, VertexBufferBinding};
pub use cna_formats::effect::{
    CompiledEffect, Declaration, Parameter, ParameterClass, ParameterKind,
};
pub use cna_formats::{SurfaceFormat, VertexElement, VertexElementFormat, VertexElementUsage};
pub use cna_render::{
    Blend, BlendEquation, BlendFunction, BlendState, Capabilities, ColorWriteChannels,
    CompareFunction, CullMode, DepthFormat, DepthStencilState, FillMode, Filter, FormatSupport,
    NativeSource as ShaderSource, PrimitiveType, RasterizerState, RenderError, Renderer,
    SamplerState, SetDataOptions, StencilFace, StencilOperation, TextureAddressMode, Window,
};
pub use device::{
    ClearOptions, GraphicsDevice, Presentation, PresentationParameters, RendererKind, SamplerSlot,
};
pub use effect::{Annotations, AnyEffect, Effect, EffectValue, Numbers};
pub use error::{GraphicsError, Result};
pub use model::{
    Material, Model, ModelBone, ModelEffect, ModelMesh, ModelMeshPart, ModelResources,
};
pub use query::OcclusionQuery;
pub use shader_effect::ShaderEffect;
pub use sprite::{
    Sprite, SpriteBatch, SpriteEffects, SpriteFont, SpriteOptions, SpriteSortMode, Sprites,
};
pub use stock::{
    AlphaTestEffect, BasicEffect, DirectionalLight, DualTextureEffect, EnvironmentMapEffect, Fog,
    Lights, Matrices, SkinnedEffect, SpriteEffect, WeightsPerVertex,
};
pub use texture::{
    CubeMapFace, Fit, RenderTarget2D, RenderTargetBinding, RenderTargetCube, RenderTargetOptions,
    RenderTargetUsage, Texture, Texture2D, Texture3D, TextureCube, Volume,
};
pub use vertex::{
    VertexData, VertexDeclaration, VertexPositionColor, VertexPositionColorTexture,
    VertexPositionNormalTexture, VertexPositionTexture, VertexType, element,
};
pub use viewport::Viewport;
