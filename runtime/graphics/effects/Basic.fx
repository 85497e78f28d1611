#include "Lights.fxh"

Varyings Main(Vertex vertex, out float4 position : POSITION0,
    uniform bool textured, uniform bool colored, uniform int lighting)
{
    Varyings result = Lit(vertex, lighting, position);
    if (textured) result.uv = vertex.uv;
    if (colored) result.diffuse *= vertex.color;
    return result;
}

#define BY_LIGHTING(textured, colored) \
    compile vs_2_0 Main(textured, colored, UNLIT), compile vs_2_0 Main(textured, colored, FIRST_LIGHT), \
    compile vs_2_0 Main(textured, colored, PER_PIXEL), compile vs_2_0 Main(textured, colored, ALL_LIGHTS)

VertexShader VertexShaders[16] =
{
    BY_LIGHTING(false, false), BY_LIGHTING(false, true), BY_LIGHTING(true, false), BY_LIGHTING(true, true)
};
PixelShader PixelShaders[16] = { LIT_PIXEL_SHADERS(false), LIT_PIXEL_SHADERS(true) };

TECHNIQUE(Basic)
