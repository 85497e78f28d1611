// Draws the scenes of random.rs in FNA. For each NAME.scene in a folder it writes NAME.png.
using System;
using System.IO;
using Microsoft.Xna.Framework;
using Microsoft.Xna.Framework.Graphics;

class Scenes : Game
{
    static void Main(string[] arguments)
    {
        using (var game = new Scenes())
        {
            new GraphicsDeviceManager(game) { GraphicsProfile = GraphicsProfile.HiDef };
            game.RunOneFrame();
            foreach (string path in Directory.GetFiles(arguments[0], "*.scene"))
                using (var input = new BinaryReader(File.OpenRead(path)))
                using (var output = File.Create(Path.ChangeExtension(path, "png")))
                {
                    var picture = Draw(game.GraphicsDevice, input);
                    picture.SaveAsPng(output, picture.Width, picture.Height);
                }
        }
    }

    static DepthStencilState Stencil(CompareFunction function, StencilOperation pass)
    {
        return new DepthStencilState { StencilEnable = true, StencilFunction = function, StencilPass = pass };
    }

    static Texture2D Draw(GraphicsDevice device, BinaryReader input)
    {
        int size = input.ReadInt32();
        var ramps = new Texture2D(device, 64, 64, true, SurfaceFormat.Color);
        for (int level = 0; level < 7; level++)
        {
            byte[] texels = input.ReadBytes(4 * 64 * 64 >> 2 * level);
            ramps.SetData(level, null, texels, 0, texels.Length);
        }
        var inner = new RenderTarget2D(device, 64, 64, true, SurfaceFormat.Color, DepthFormat.Depth24Stencil8);
        var picture = new RenderTarget2D(device, size, size, false, SurfaceFormat.Color, DepthFormat.Depth24Stencil8);
        Texture2D[] textures = { null, ramps, inner };
        var mirror = new SamplerState { AddressU = TextureAddressMode.Mirror, AddressV = TextureAddressMode.Mirror };
        SamplerState[] samplers = { SamplerState.LinearWrap, SamplerState.LinearClamp, mirror };
        BlendState[] blends = { BlendState.Opaque, BlendState.NonPremultiplied, BlendState.Additive };
        DepthStencilState[] depths =
        {
            DepthStencilState.Default, DepthStencilState.DepthRead, DepthStencilState.None,
            Stencil(CompareFunction.Always, StencilOperation.Increment), Stencil(CompareFunction.Equal, StencilOperation.Invert)
        };
        RasterizerState[] culls = { RasterizerState.CullNone, RasterizerState.CullClockwise };
        var effect = new BasicEffect(device) { VertexColorEnabled = true };
        foreach (var target in new[] { inner, picture })
        {
            device.SetRenderTarget(target);
            device.Clear(Color.DarkSlateGray);
            // FNA has OpenGL's pixel centres, half a pixel from XNA's.
            effect.Projection = Matrix.CreatePerspectiveFieldOfView(1.2f, 1, 1, 10)
                * Matrix.CreateTranslation(1f / target.Width, -1f / target.Height, 0);
            for (int layers = input.ReadByte(); layers > 0; layers--)
            {
                effect.Texture = textures[input.ReadByte()];
                effect.TextureEnabled = effect.Texture != null;
                device.SamplerStates[0] = samplers[input.ReadByte()];
                device.BlendState = blends[input.ReadByte()];
                device.DepthStencilState = depths[input.ReadByte()];
                device.RasterizerState = culls[input.ReadByte()];
                var vertices = new VertexPositionColorTexture[input.ReadByte()];
                for (int i = 0; i < vertices.Length; i++)
                    vertices[i] = new VertexPositionColorTexture(
                        new Vector3(input.ReadSingle(), input.ReadSingle(), input.ReadSingle()),
                        new Color { PackedValue = input.ReadUInt32() },
                        new Vector2(input.ReadSingle(), input.ReadSingle()));
                effect.CurrentTechnique.Passes[0].Apply();
                device.DrawUserPrimitives(PrimitiveType.TriangleList, vertices, 0, vertices.Length / 3);
            }
        }
        device.SetRenderTarget(null);
        return picture;
    }
}
