// What the stock effects of 3D scenes share. Colours are multiplied by alpha throughout.

float4x4 WorldViewProjection;
float4 Diffuse;
// Its dot product with a position in object space is how deep that lies in the fog.
float4 FogPlane;
float3 FogColor;

// Which shaders of the effect's two arrays to draw with.
int VertexVariant;
int PixelVariant;

sampler Surface : register(s0);

// A shader needs only the members that its variant reads.
struct Vertex
{
    float4 position : POSITION0;
    float3 normal : NORMAL0;
    float4 color : COLOR0;
    float2 uv : TEXCOORD0;
    float2 uv2 : TEXCOORD1;
    int4 bones : BLENDINDICES0;
    float4 weights : BLENDWEIGHT0;
};

struct Varyings
{
    float4 diffuse : COLOR0;
    // The highlight, then the fog.
    float4 extra : COLOR1;
    float2 uv : TEXCOORD0;
    // The normal in the world, the direction into a cube map, or a second pair of coordinates.
    float3 direction : TEXCOORD1;
    float3 place : TEXCOORD2;
};

Varyings Project(Vertex vertex, out float4 position)
{
    position = mul(vertex.position, WorldViewProjection);
    Varyings result = (Varyings)0;
    result.diffuse = Diffuse;
    result.extra.a = saturate(dot(vertex.position, FogPlane));
    return result;
}

float4 Fogged(float4 color, Varyings input, bool fog)
{
    if (fog) color.rgb = lerp(color.rgb, FogColor * color.a, input.extra.a);
    return color;
}

#define TECHNIQUE(name) technique name { pass { \
    VertexShader = (VertexShaders[VertexVariant]); PixelShader = (PixelShaders[PixelVariant]); } }
