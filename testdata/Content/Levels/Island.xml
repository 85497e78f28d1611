<?xml version="1.0" encoding="utf-8"?>
<XnaContent>
  <Asset Type="Starfall.Level">
    <Name>Lantern Isle</Name>
    <WalkSpeed>2.6</WalkSpeed>
    <!-- Where each lies on the ground: to the right, and towards the camera. -->
    <Stars>
      1.8 0.9   3.0 -0.4   1.6 -2.2   -0.6 -2.6
      -2.4 -1.2   -3.0 0.9   -1.5 2.4   1.0 2.9
    </Stars>
  </Asset>
</XnaContent>
