//! FBX, X, OBJ and Assimp's formats.

use cna_formats::VertexElementUsage::{Color, Normal, Position, TextureCoordinate};
use cna_formats::tags::Topology;
use cna_formats::{BasicEffect, SkinnedEffect, Vector3};
use cna_models::parse_x;
use cna_testkit::{corpus, repository};
use glam::{Vec3, vec3, vec4};
use serde_json::json;

use crate::drawn::{assert_same_points, bounds, front, part_tag};
use crate::workspace::{Workspace, tga};

pub fn samples() -> Workspace {
    Workspace::copy_of(&repository().join("testdata/models"))
}

pub fn sample_text(name: &str) -> String {
    std::fs::read_to_string(repository().join("testdata/models").join(name)).unwrap()
}

#[test]
fn an_x_file_is_mirrored_skinned_and_animated() {
    let built = samples().model("flag.x", json!({}));
    let corners = |edge: Vec3| {
        [Vec3::ZERO, Vec3::Y, edge + Vec3::Y, Vec3::ZERO, edge + Vec3::Y, edge]
            .map(|it| it - 5.0 * Vec3::Z)
    };
    assert_same_points(built.triangles().as_flattened(), &corners(2.0 * Vec3::X), "at rest");
    assert!(built.triangles().into_iter().all(|it| front(it) == Vec3::Z));
    let clip = &built.tag().clips[0];
    assert_eq!((&*clip.name, clip.duration), ("Wave", 2.0));
    // The key is the inverse of a quarter turn about Y, which takes X to the file's negative Z.
    assert_same_points(&built.posed(0, 2.0), &corners(vec3(1.0, 0.0, 1.0)), "posed");
    let effect = built.effect::<SkinnedEffect>(0);
    assert_eq!(
        (effect.diffuse_color, effect.specular_power, &*effect.texture.0),
        (Vector3::new(0.5, 0.25, 1.0), 20.0, "flag_white_opaque")
    );
    assert_eq!(built.report(), [("model-stock-effect".into(), 1)]);
}

#[test]
fn the_processors_parameters_act_as_xnas() {
    let colors = |settings| {
        let built = samples().model("flag.x", settings);
        built.corners(built.parts()[0], Color, 0)
    };
    assert!(colors(json!({})).contains(&vec4(128.0, 0.0, 0.0, 128.0)));
    assert!(
        colors(json!({ "premultiply-vertex-colors": false }))
            .contains(&vec4(255.0, 0.0, 0.0, 128.0))
    );
    let built = samples()
        .model("flag.x", json!({ "swap-winding": true, "default-effect": "basic", "tags": false }));
    assert_eq!(front(built.triangles()[0]), Vec3::NEG_Z);
    assert!(built.effect::<BasicEffect>(0).vertex_color_enabled);
    let mut tags = vec![&built.model.tag, &built.model.meshes[0].tag, &built.parts()[0].tag];
    tags.retain(|it| **it != cna_formats::Value::Null);
    assert!(tags.is_empty());
    let log = samples().build_as("model", "flag.x", json!({ "default-effect": "dual-texture" }));
    assert!(log.codes().contains(&"model-effect-texture"));
}

#[test]
fn an_obj_file_has_its_material_its_lines_and_its_concave_face() {
    let built = samples().model("step.obj", json!({}));
    let triangles = built.triangles();
    assert_eq!(triangles.len(), 4);
    assert!(triangles.iter().all(|&it| front(it) == Vec3::Z), "{triangles:?}");
    let parts = built.parts();
    assert_eq!(built.corners(parts[0], TextureCoordinate, 0)[0], vec4(0.25, 0.75, 0.0, 0.0));
    assert_eq!(built.corners(parts[0], Normal, 0)[0], vec4(0.0, 0.0, 1.0, 0.0));
    assert_eq!(
        (parts[1].primitive_count, part_tag(parts[1]).topology, part_tag(parts[1]).primitive_count),
        (0, Topology::Lines, 1)
    );
    let effect = built.effect::<BasicEffect>(0);
    assert_eq!(
        (effect.diffuse_color, effect.specular_power, effect.alpha),
        (Vector3::new(0.5, 0.25, 0.125), 40.0, 0.75)
    );
}

#[test]
fn an_fbx_file_is_in_centimetres_with_y_up_and_keeps_its_image_and_blend_shape() {
    let workspace = samples();
    let built = workspace.model("sail.fbx", json!({}));
    let corners = |z: f32| [Vec3::ZERO, vec3(100.0, 0.0, z), vec3(0.0, 200.0, 0.0)];
    assert_same_points(built.triangles().as_flattened(), &corners(0.0), "at rest");
    assert_same_points(&built.posed(0, 0.25), &corners(25.0), "posed");
    assert_eq!(built.effect::<BasicEffect>(0).texture.0, "sail_image0_0");
    assert_eq!(workspace.texture("sail_image0_0").levels[0], [10, 20, 30, 255]);
}

#[test]
fn real_skins_stay_near_their_bind_poses() {
    let workspace = Workspace::copy_of(&corpus("models"));
    for source in ["x/Tiny/tiny.x", "fbx/skinned-7.7-binary/SkeletonAnimated.fbx"] {
        let built = workspace.model(source, json!({}));
        let clip = built.tag().clips.iter().position(|it| it.name.contains("walk")).unwrap_or(0);
        let (rest, posed) = (built.triangles().into_flattened(), built.posed(clip, 0.3));
        // A wrong bind matrix or key tears triangles apart.
        let edges = |points: &[Vec3]| points.chunks(3).map(|it| it[0].distance(it[1])).sum::<f32>();
        assert!(
            (edges(&posed) / edges(&rest) - 1.0).abs() < 0.05,
            "{source}: {} {}",
            edges(&posed),
            edges(&rest)
        );
        assert!(posed != built.posed(clip, 0.6), "{source} should move");
    }
}

#[test]
fn text_as_people_save_it_gives_the_same_model() {
    let workspace = samples();
    for (source, edited) in [
        ("flag.x", "flag.x"),
        ("sail.fbx", "sail.fbx"),
        ("step.obj", "step.obj"),
        ("step.obj", "step.mtl"),
    ] {
        let (clean, text) = (workspace.model(source, json!({})).xnb, sample_text(edited));
        let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let comment = if source.ends_with(".fbx") { b"; caf\xe9\n" } else { b"# caf\xe9\n" };
        let latin = [text.as_bytes(), comment].concat();
        for bytes in [
            format!("\u{feff}{text}").into(),
            text.replace('\n', "\r\n").into(),
            text.replace('\n', "\r").into(),
            utf16,
            latin,
        ] {
            assert_eq!(
                samples().file(edited, bytes).model(source, json!({})).xnb,
                clean,
                "{edited}"
            );
        }
    }
}

#[test]
fn an_artists_path_finds_the_image_beside_the_model() {
    let library = "newmtl Stone\nmap_Kd C:\\Users\\Art\\My Rock.TGA\n";
    let workspace = samples().file("step.mtl", library);
    assert!(
        workspace.build_as("model", "step.obj", json!({})).codes().contains(&"model-file-missing")
    );
    let built =
        workspace.file("Textures/my rock.tga", tga(4, 4, [9; 4])).model("step.obj", json!({}));
    assert_eq!(built.effect::<BasicEffect>(0).texture.0, "Textures\\my rock_0");
}

#[test]
fn no_truncation_or_change_of_an_x_file_panics() {
    let mut random = fastrand::Rng::with_seed(5);
    let files = [
        std::fs::read(corpus("models/x/cube_on_plane.x")).unwrap(),
        sample_text("flag.x").into_bytes(),
    ];
    for file in files {
        let whole = parse_x(&file).unwrap();
        let differing = (0..file.len())
            .step_by(7)
            .filter(|&len| parse_x(&file[..len]).ok().as_ref() != Some(&whole));
        assert!(differing.count() >= file.len() / 7 - 1);
        let workspace = Workspace::new();
        for number in 0..150 {
            let (mut changed, at) = (file.clone(), random.usize(16..file.len()));
            changed[at] = random.choice([b'9', b'-', b'}', b'{', b' ', changed[at] ^ 1]).unwrap();
            cna_testkit::write_file(workspace.path(&format!("{number}.x")), changed);
        }
        let log = workspace.build(json!({}));
        assert_eq!(
            log.errors().find(|it| !["model-damaged", "text-encoding"].contains(&it.code())),
            None
        );
    }
}

#[test]
fn other_formats_go_through_assimp() {
    let stl = "solid s\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 3 0 0\nvertex 0 2 0\nendloop\nendfacet\nendsolid s\n";
    let workspace = Workspace::new().file("-a part.stl", stl).file("bad.dae", "<COLLADA");
    let triangles = workspace.model("-a part.stl", json!({})).triangles();
    assert_eq!(
        (bounds(&triangles[0]), front(triangles[0])),
        ([Vec3::ZERO, vec3(3.0, 2.0, 0.0)], Vec3::Z)
    );
    assert!(workspace.error("bad.dae").message().contains("Assimp failed"));
}

#[test]
fn what_an_export_left_out_is_reported() {
    let undefined = samples().file("step.mtl", "").model("step.obj", json!({})).tag().report;
    assert_eq!(undefined[0].subject, "the material `Stone`, which no library defines");
    let empty =
        Workspace::new().file("m.x", "xof 0303txt 0032 Frame Empty {}").model("m.x", json!({}));
    assert_eq!(empty.report(), [("model-empty".into(), 1)]);
    let invisible = sample_text("flag.x").replace("0.25; 1.0; 1.0;;", "0.25; 1.0; 0.0;;");
    let built = samples().file("flag.x", invisible).model("flag.x", json!({}));
    assert_eq!(
        (built.effect::<SkinnedEffect>(0).alpha, &*built.report()[0].0),
        (1.0, "model-feature-approximated")
    );
}

#[test]
fn obj_faces_may_differ_in_their_attributes() {
    let text = "usemtl \nv 0 0 0\nv 1 0 0\nv 0 1 0\nvn 1 0 0\nvt 1 0\nf 1/1/1 2/1/1 3/1/1\nf -3 -1 \\\n -2\n";
    let built = Workspace::new().file("m.obj", text).model("m.obj", json!({ "optimize": false }));
    let normals = built.corners(built.parts()[0], Normal, 0);
    assert_eq!([normals[0].truncate(), normals[3].truncate()], [Vec3::X, Vec3::NEG_Z]);
}

/// A camera, then a triangle in inches that lies 2 along X from its pivot. `more` adds objects.
fn still_fbx(more: &str, links: &str) -> String {
    format!(
        r#"; FBX 7.4.0 project file
GlobalSettings: {{ Properties70: {{ P: "UnitScaleFactor", "double", "", "",2.54 }} }}
Objects: {{
    Model: 1, "Model::Eye", "Camera" {{ }}
    NodeAttribute: 2, "NodeAttribute::", "Camera" {{ }}
    Model: 3, "Model::Sail", "Mesh" {{
        Properties70: {{ P: "GeometricTranslation", "Vector3D", "", "",2,0,0 }}
    }}
    Geometry: 4, "Geometry::", "Mesh" {{
        Vertices: *9 {{ a: 0,0,0,1,0,0,0,1,0 }}
        PolygonVertexIndex: *3 {{ a: 0,1,-3 }}
    }}
    {more}
}}
Connections: {{
    C: "OO",1,0
    C: "OO",2,1
    C: "OO",3,0
    C: "OO",4,3
    {links}
}}"#
    )
}

#[test]
fn an_fbx_file_has_the_bones_and_size_of_xna_or_of_mgcb() {
    let build = |text: String, like: &str| {
        Workspace::new().file("m.fbx", text).model("m.fbx", json!({ "fbx-like": like }))
    };
    let corners =
        |unit: f32| [Vec3::X * 2.0, Vec3::X * 3.0, vec3(2.0, 1.0, 0.0)].map(|it| it * unit);
    for (like, unit, names) in [("xna", 2.54, ["Sail", "Eye"]), ("mgcb", 1.0, ["Eye", "Sail"])] {
        let built = build(still_fbx("", ""), like);
        assert_same_points(built.triangles().as_flattened(), &corners(unit), like);
        let bones = &built.model.bones[1..];
        assert_eq!(Vec::from_iter(bones.iter().flat_map(|it| it.name.as_deref())), names);
        assert!(built.corners(built.parts()[0], Position, 0).contains(&glam::Vec4::ZERO));
    }
    // A child must not follow the offset, so that goes into the vertices.
    let parent =
        build(still_fbx(r#"Model: 5, "Model::Flag", "Null" { }"#, r#"C: "OO",5,3"#), "mgcb");
    assert_same_points(parent.triangles().as_flattened(), &corners(1.0), "with a child");
    assert!(parent.model.bones.iter().all(|it| it.transform == cna_formats::Matrix::IDENTITY));
    let stray = still_fbx("Material: 6, \"Material::\", \"\" {\n\t},1.0,-1.0\n\t,0.5", "");
    assert_same_points(build(stray, "mgcb").triangles().as_flattened(), &corners(1.0), "Blender");
}

#[test]
fn an_mtl_file_may_have_numbered_names_quotes_options_and_transparency() {
    let shape = "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 1 1\n\
                 usemtl Material #25\nf 1/1 2/1 3/1\nusemtl Material #26\nf 3/1 2/1 1/1\n";
    let library = "newmtl Material #25\nKd 1 0 0\nTr 0.25\nmap_d cut.tga\n\
                   newmtl Material #26 # blue\nKd 0 0 1\nmap_Kd -blendu ON -s 2 3 1 \\\n -o 0.25 0 0 \"my map.tga\"\n";
    let workspace = Workspace::new().file("m.obj", shape).file("m.mtl", library);
    let built = workspace.file("my map.tga", tga(4, 4, [9; 4])).model("m.obj", json!({}));
    let [red, blue] = [0, 1].map(|part| built.effect::<BasicEffect>(part));
    assert_eq!((red.diffuse_color.x, red.alpha), (1.0, 0.75));
    assert_eq!((blue.diffuse_color.z, &*blue.texture.0), (1.0, "my map_0"));
    assert_eq!(
        built.corners(built.parts()[1], TextureCoordinate, 0)[0],
        vec4(2.25, -2.0, 0.0, 0.0)
    );
    assert_eq!(built.report(), [("model-feature-ignored".into(), 1)]);
}

#[test]
fn flexible_vertex_data_holds_no_positions() {
    const POSITION_AND_ONE_MAP: u32 = 0x102;
    let text = format!(
        "xof 0303txt 0032 Mesh {{ 3; 0;0;0;, 1;0;0;, 0;1;0;; 1; 3;0,1,2;; \
         FVFData {{ {POSITION_AND_ONE_MAP}; 6; {0},0,{0},0,{0},0; }} }}",
        0.5_f32.to_bits()
    );
    let built = Workspace::new().file("m.x", text).model("m.x", json!({}));
    assert_eq!(built.corners(built.parts()[0], TextureCoordinate, 0)[0], vec4(0.5, 0.0, 0.0, 0.0));
}
