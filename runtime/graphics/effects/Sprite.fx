// A game's own pixel shader may follow this vertex shader, and read COLOR0 and TEXCOORD0.

float4x4 WorldViewProjection;
sampler Surface : register(s0);

void Place(inout float4 position : POSITION0, inout float4 color : COLOR0, inout float2 uv : TEXCOORD0)
{
    position = mul(position, WorldViewProjection);
}

float4 Tint(float4 color : COLOR0, float2 uv : TEXCOORD0) : COLOR0
{
    return tex2D(Surface, uv) * color;
}

technique Sprite
{
    pass
    {
        VertexShader = compile vs_2_0 Place();
        PixelShader = compile ps_2_0 Tint();
    }
}
