//! Files that XNA and MGCB made.

use cna::formats::Model;
use cna::formats::{SoundEffect, SpriteFont, Texture2D, TextureCube};
use cna::media::Song;
use cna::{Asset, ContentManager, Handle, LoadContext, LoadError, LoadErrorKind, Value};
use cna_testkit::{corpus, shared};
use serde_json::json;

/// The facts that FNA's probe also gives for an asset of this type.
fn facts(
    content: &ContentManager,
    name: &str,
    type_name: &str,
) -> Result<serde_json::Value, LoadError> {
    Ok(match type_name {
        "Texture2D" => {
            let it = content.load::<Texture2D>(name)?.get();
            json!({ "width": it.width, "height": it.height, "levels": it.levels.len() })
        }
        "TextureCube" => json!({ "width": content.load::<TextureCube>(name)?.get().size }),
        "SpriteFont" => {
            let it = content.load::<SpriteFont>(name)?.get();
            json!({ "glyphs": it.glyphs.len(), "line_spacing": it.line_spacing })
        }
        "SoundEffect" => json!({ "ok": !content.load::<SoundEffect>(name)?.get().data.is_empty() }),
        "Song" => json!({ "ok": content.load::<Song>(name)?.get().path.is_file() }),
        _ => json!({}),
    })
}

#[test]
fn what_fna_loads_loads_alike_under_a_mangled_name() {
    let content = ContentManager::new(corpus("")).unwrap();
    let answers = std::fs::read_to_string(shared("peers/fna-corpus.jsonl")).unwrap();
    let mut compared = 0;
    for line in answers.lines() {
        let fna: serde_json::Value = serde_json::from_str(line).unwrap();
        let file = fna["asset"].as_str().unwrap();
        let name = file.replace(".xnb", "").replace('/', "\\").to_uppercase();
        let ours = facts(&content, &name, fna["type"].as_str().unwrap_or_default()).unwrap();
        for (key, value) in ours.as_object().unwrap() {
            assert_eq!(*value, fna[key], "{key} of {file}");
            compared += 1;
        }
    }
    assert!(compared > 200, "only {compared} facts");
}

/// The textures of a model's parts.
struct Skins(Vec<Handle<Texture2D>>);

impl Asset for Skins {
    fn from_value(value: Value, context: &mut LoadContext<'_>) -> Result<Self, LoadErrorKind> {
        let model = Model::try_from(value).unwrap();
        let mut skins = Vec::new();
        for part in model.meshes.iter().flat_map(|mesh| &mesh.parts) {
            if let Some(Value::BasicEffect(effect)) = context.shared(part.effect).cloned() {
                skins.push(context.load(&effect.texture.0)?);
            }
        }
        Ok(Self(skins))
    }
}

#[test]
fn unloading_a_model_spares_its_shared_texture_and_the_next_load_is_fresh() {
    let content = ContentManager::new(corpus("xnb/xna/reach-graphics-demo")).unwrap();
    let tank = content.load::<Skins>("tank").unwrap();
    let skin = tank.get().0[0].clone();
    assert_eq!(content.load(skin.name()).ok().as_ref(), Some(&skin));

    assert!(content.unload("tank"));
    let again = content.load::<Skins>("tank").unwrap();
    assert_ne!(again, tank);
    assert_eq!(again.get().0[0], skin);
    assert_eq!(tank.get().0.len(), 12, "the old handle is still good");
}
