// Draws a model's first clip with the class in docs/model-tags.md, from the front, at the scale given.
// PlayClip.exe ROOT ASSET SECONDS HALF_HEIGHT OUT.rgba
using System;
using System.Globalization;
using System.IO;
using Microsoft.Xna.Framework;
using Microsoft.Xna.Framework.Graphics;

static class PlayClip
{
    const int Side = 256;

    static void Main(string[] args)
    {
        using (var game = new Game())
        {
            ((IGraphicsDeviceManager)new GraphicsDeviceManager(game)).CreateDevice();
            var device = game.GraphicsDevice;
            game.Content.RootDirectory = args[0];
            var model = game.Content.Load<Model>(args[1]);
            Clips.Pose(model, 0, float.Parse(args[2], CultureInfo.InvariantCulture));

            var target = new RenderTarget2D(device, Side, Side, false, SurfaceFormat.Color, DepthFormat.Depth24);
            device.SetRenderTarget(target);
            device.Clear(Color.Transparent);
            float half = float.Parse(args[3], CultureInfo.InvariantCulture);
            Clips.Draw(model, Matrix.Identity, Matrix.Identity, Matrix.CreateOrthographic(2 * half, 2 * half, -half, half));
            device.SetRenderTarget(null);
            var pixels = new byte[4 * Side * Side];
            target.GetData(pixels);
            File.WriteAllBytes(args[4], pixels);
        }
    }
}
