xof 0303txt 0032
// A flag whose free edge follows a bone.

Material Cloth {
  0.5; 0.25; 1.0; 1.0;;
  20.0;
  0.1; 0.2; 0.3;;
  0.0; 0.0; 0.0;;
}

Frame Pole {
  FrameTransformMatrix { 1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,5,1;; }
  Frame Tip {
    FrameTransformMatrix { 1,0,0,0, 0,1,0,0, 0,0,1,0, 1,0,0,1;; }
  }
  Mesh Flag {
    4;
    0.0; 0.0; 0.0;,
    0.0; 1.0; 0.0;,
    2.0; 1.0; 0.0;,
    2.0; 0.0; 0.0;;
    1;
    4; 0, 1, 2, 3;;
    MeshVertexColors {
      1;
      0; 1.0; 0.0; 0.0; 0.5;;
    }
    MeshMaterialList { 1; 1; 0;; { Cloth } }
    SkinWeights {
      "Tip";
      2;
      2, 3;
      1.0, 1.0;
      1,0,0,0, 0,1,0,0, 0,0,1,0, -1,0,0,1;;
    }
  }
}

AnimTicksPerSecond { 10; }

AnimationSet Wave {
  Animation {
    { Tip }
    AnimationKey {
      0;
      2;
      0; 4; 1.0, 0.0, 0.0, 0.0;;,
      20; 4; 0.7071068, 0.0, -0.7071068, 0.0;;;
    }
  }
}
