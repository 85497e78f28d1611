// Three directional lights with Blinn's highlights.

#include "Common.fxh"

float4x3 World;
float3x3 NormalToWorld;
float3 Eye;
// The material's own light, with the ambient light that it reflects.
float3 Emissive;
float3 Specular;
float SpecularPower;
float3 ToLight[3];
float3 LightDiffuse[3];
float3 LightSpecular[3];

#define UNLIT 0
#define FIRST_LIGHT 1
#define PER_PIXEL 2
#define ALL_LIGHTS 3

void Shade(float3 place, float3 normal, int count, out float3 diffuse, out float3 highlight)
{
    float3 toEye = normalize(Eye - place);
    diffuse = 0;
    highlight = 0;
    for (int i = 0; i < count; i++)
    {
        float facing = dot(ToLight[i], normal);
        float glint = max(dot(normalize(toEye + ToLight[i]), normal), 0) * step(0, facing);
        diffuse += max(facing, 0) * LightDiffuse[i];
        highlight += pow(glint, SpecularPower) * LightSpecular[i];
    }
    diffuse = diffuse * Diffuse.rgb + Emissive;
    highlight *= Specular;
}

Varyings Lit(Vertex vertex, int lighting, out float4 position)
{
    Varyings result = Project(vertex, position);
    if (lighting == UNLIT) return result;
    float3 place = mul(vertex.position, World);
    float3 normal = normalize(mul(vertex.normal, NormalToWorld));
    if (lighting == PER_PIXEL)
    {
        result.diffuse.rgb = 1;
        result.direction = normal;
        result.place = place;
    }
    else
    {
        Shade(place, normal, lighting, result.diffuse.rgb, result.extra.rgb);
    }
    return result;
}

// `highlights` tells whether any light can make one.
float4 LitPixel(Varyings input, uniform bool textured, uniform bool perPixel,
    uniform bool highlights, uniform bool fog) : COLOR0
{
    float4 color = input.diffuse;
    if (textured) color *= tex2D(Surface, input.uv);
    float3 highlight = input.extra.rgb;
    if (perPixel)
    {
        float3 diffuse;
        Shade(input.place, normalize(input.direction), 3, diffuse, highlight);
        color.rgb *= diffuse;
    }
    if (highlights) color.rgb += highlight * color.a;
    return Fogged(color, input, fog);
}

#define BY_FOG(textured, perPixel, highlights) \
    compile ps_2_0 LitPixel(textured, perPixel, highlights, false), \
    compile ps_2_0 LitPixel(textured, perPixel, highlights, true)
#define LIT_PIXEL_SHADERS(textured) \
    BY_FOG(textured, false, false), BY_FOG(textured, false, true), \
    BY_FOG(textured, true, false), BY_FOG(textured, true, true)
