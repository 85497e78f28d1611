//! Assets on a device, and their hot reload.

use cna::formats::{self, ExternalReference, Header, Xnb};
use cna_testkit::{corpus, eventually, shared};

use crate::folder::Folder;
use crate::rig::*;

fn texture(color: Color, side: u32) -> formats::Texture2D {
    let levels = vec![color.to_array().repeat((side * side) as usize)];
    formats::Texture2D { format: SurfaceFormat::Color, width: side, height: side, levels }
}

fn effect(expression: &str) -> formats::Effect {
    let compiled = compile(&format!(
        "float4x4 Place : WORLDVIEWPROJECTION; float4 Tint = 1; float Gain = 1; texture Skin; sampler S = sampler_state {{ Texture = <Skin>; }};
        void Vertex(inout float4 p : POSITION) {{ p = mul(p, Place); }}
        float4 Pixel() : COLOR {{ float4 texel = tex2D(S, 0); return {expression}; }}
        technique {{ pass {{ VertexShader = compile vs_2_0 Vertex(); PixelShader = compile ps_2_0 Pixel(); }} }}"
    ));
    formats::Effect { bytecode: cna_writers::effect::to_xna_vec(&compiled).unwrap() }
}

/// A square over the left half of the screen, on a bone whose parent comes later in the list.
fn model() -> Vec<u8> {
    let bone = |x: f32, parent, children| formats::ModelBone {
        name: None,
        transform: bytemuck::cast(Matrix::from_translation(Vector3::X * x)),
        parent,
        children,
    };
    let part = formats::ModelMeshPart {
        vertex_offset: 0,
        vertex_count: 4,
        start_index: 0,
        primitive_count: 2,
        tag: Value::Null,
        vertex_buffer: Some(0),
        index_buffer: Some(1),
        effect: Some(2),
    };
    let mesh = formats::ModelMesh {
        name: None,
        parent_bone: Some(0),
        bounds: Default::default(),
        tag: Value::Null,
        parts: vec![part],
    };
    let model = formats::Model {
        bones: vec![bone(3.0, Some(1), vec![]), bone(-4.0, None, vec![0])],
        meshes: vec![mesh],
        root: Some(1),
        tag: 42.into(),
    };
    let corners = [[0.0_f32, 1.0], [1.0, 1.0], [0.0, -1.0], [1.0, -1.0]];
    let elements = vec![element(0, VertexElementFormat::Vector2, VertexElementUsage::Position, 0)];
    let parameters = vec![
        ("Skin".into(), ExternalReference("skin".into()).into()),
        ("Tint".into(), formats::Vector3::new(1.0, 1.0, 0.0).into()),
        ("Unused".into(), 1.into()),
    ];
    let shared = vec![
        formats::VertexBuffer {
            declaration: formats::VertexDeclaration { stride: 8, elements },
            data: bytemuck::bytes_of(&corners).into(),
        }
        .into(),
        formats::IndexBuffer::U16(vec![0, 1, 2, 1, 3, 2]).into(),
        formats::EffectMaterial { effect: ExternalReference("paint".into()), parameters }.into(),
    ];
    cna_writers::xnb::to_vec(&Xnb { shared, ..Xnb::new(Header::default(), model) }).unwrap()
}

pub fn reload(content: &ContentManager) -> std::result::Result<(), LoadError> {
    eventually("a reload", || content.reload_changed().pop()).result
}

on_both! {
    fn a_model_follows_its_texture_and_its_effect(device) {
        let folder = Folder::new();
        folder.put("skin", texture(Color::WHITE, 1)).put("paint", effect("texel * Tint")).put_file("box.xnb", &model());
        let content = ContentManager::with_hot_reload(folder.root())?.with(device.clone());
        let TaggedModel { model, tag } = TaggedModel::<i32>::clone(&content.load("box")?.get());
        let shows = |color| {
            device.clear(Color::BLACK).unwrap();
            model.draw(device, Matrices::default()).unwrap();
            assert_eq!(places(device, color), inside(Rectangle::new(0, 0, 8, 16)), "{color:?}");
        };
        assert_eq!(tag, 42);
        shows(Color::YELLOW);
        folder.put("skin", texture(Color::CYAN, 4));
        reload(&content)?;
        shows(Color::LIME);
        folder.put("paint", effect("(texel * Tint).gbra * Gain"));
        reload(&content)?;
        shows(Color::RED);
        folder.put("paint", formats::Effect { bytecode: b"MGFX".into() });
        assert!(reload(&content).unwrap_err().to_string().contains("MGFX"));
        shows(Color::RED);
        let skin = content.load::<Texture2D>("skin")?.get();
        assert_eq!((skin.width(), skin.name().as_str()), (4, "skin"));
        assert_eq!(content.load::<Effect>("paint")?.get().get::<Vector4>("Tint")?, Vector4::ONE);
    }

    fn all_that_fna_loads_goes_on_the_device(device) {
        device.reset(PresentationParameters::new(160, 160))?;
        let (content, mut count) = (ContentManager::new(corpus(""))?.with(device.clone()), 0);
        for line in std::fs::read_to_string(shared("peers/fna-corpus.jsonl"))?.lines() {
            let fna: serde_json::Value = serde_json::from_str(line)?;
            let name = fna["asset"].as_str().unwrap().trim_end_matches(".xnb");
            match fna["type"].as_str() {
                Some("Texture2D") => assert_eq!(fna["levels"], content.load::<Texture2D>(name)?.get().level_count()),
                Some("TextureCube") => assert_eq!(fna["width"], content.load::<TextureCube>(name)?.get().size()),
                Some("SpriteFont") => assert_eq!(fna["glyphs"], content.load::<SpriteFont>(name)?.get().characters().len()),
                Some("Model") => {
                    preview::draw_model(device, &content.load(name)?.get(), &Default::default())?;
                    assert!(picture(device).drawn() > 20, "{name} is blank");
                }
                _ => continue,
            }
            content.unload_all();
            count += 1;
        }
        assert!(count > 100, "only {count}");
    }
}

#[test]
fn without_a_device_the_error_says_what_to_do() {
    let folder = Folder::new();
    let error = folder
        .put("skin", texture(Color::WHITE, 1))
        .manager()
        .load::<Texture2D>("skin")
        .unwrap_err();
    assert!(error.to_string().contains("needs a `GraphicsDevice`"), "{error}");
}
