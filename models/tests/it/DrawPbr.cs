// Draws a model that was built with the PBR effect, by the method in docs/scenes.md.
// DrawPbr.exe ROOT ASSET HEIGHT OUT.png
using System.IO;
using Microsoft.Xna.Framework;
using Microsoft.Xna.Framework.Graphics;

static class DrawPbr
{
    const int Side = 256;

    // The manual's example.

    static void Main(string[] args)
    {
        using (var game = new Game())
        {
            ((IGraphicsDeviceManager)new GraphicsDeviceManager(game)).CreateDevice();
            var device = game.GraphicsDevice;
            game.Content.RootDirectory = args[0];
            float height = int.Parse(args[2]);
            var target = new RenderTarget2D(device, Side, Side, false, SurfaceFormat.Color, DepthFormat.Depth24);
            device.SetRenderTarget(target);
            device.Clear(Color.CornflowerBlue);
            Draw(game.Content.Load<Model>(args[1]), Matrix.CreateRotationY(0.5f),
                Matrix.CreateLookAt(new Vector3(0, height, 3), Vector3.Up / 2, Vector3.Up),
                Matrix.CreatePerspectiveFieldOfView(0.8f, 1, 0.5f, 10), new Vector3(1, height, 1.5f));
            device.SetRenderTarget(null);
            using (var file = File.Create(args[3])) target.SaveAsPng(file, Side, Side);
        }
    }
}
