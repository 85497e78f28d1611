// For SpriteBatch: fades sprites to the browns of an old photograph.

float Amount = 1;

sampler Sprite : register(s0);

float4 Shade(float4 tint : COLOR0, float2 uv : TEXCOORD0) : COLOR0
{
    float4 color = tex2D(Sprite, uv) * tint;
    float3 sepia = dot(color.rgb, float3(0.3, 0.59, 0.11)) * float3(1, 0.85, 0.6);
    return float4(lerp(color.rgb, sepia, Amount), color.a);
}

technique Sepia
{
    pass
    {
        PixelShader = compile ps_2_0 Shade();
    }
}
