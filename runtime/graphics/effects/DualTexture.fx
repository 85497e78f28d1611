#include "Common.fxh"

sampler Overlay : register(s1);

Varyings Main(Vertex vertex, out float4 position : POSITION0, uniform bool colored)
{
    Varyings result = Project(vertex, position);
    result.uv = vertex.uv;
    result.direction.xy = vertex.uv2;
    if (colored) result.diffuse *= vertex.color;
    return result;
}

// Middle grey in either texture leaves the other as it is.
float4 Modulated(Varyings input, uniform bool fog) : COLOR0
{
    float4 both = tex2D(Surface, input.uv) * tex2D(Overlay, input.direction.xy);
    return Fogged(both * float4(2, 2, 2, 1) * input.diffuse, input, fog);
}

VertexShader VertexShaders[2] = { compile vs_2_0 Main(false), compile vs_2_0 Main(true) };
PixelShader PixelShaders[2] = { compile ps_2_0 Modulated(false), compile ps_2_0 Modulated(true) };

TECHNIQUE(DualTexture)
