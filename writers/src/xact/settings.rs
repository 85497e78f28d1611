//! Writes `.xgs` files.

use cna_formats::xact::layout::*;
use cna_formats::xact::{GlobalSettings, Parameter, REVERB_PARAMETERS, WHOLE_REVERB_PARAMETERS};

use super::output::{Output, bucket_count, flags};
use super::{BankWriteError, Result, count_u8, count_u16};

/// The bytes of the file.
pub fn write_settings(settings: &GlobalSettings) -> Result<Vec<u8>> {
    let GlobalSettings { header, categories, variables, curves, reverb } = settings;
    if let Some(index) = settings.first_rootless_category() {
        let name = &categories[index].name;
        return Err(BankWriteError::Invalid(format!(
            "the parents of the category `{name}` run in a circle"
        )));
    }
    let mut out = Output::with_header(SETTINGS_SIGNATURE, *header, SETTINGS_TOOL_VERSION, [3, 7]);
    let presets = usize::from(reverb.is_some());
    out.all([count_u16(categories.len(), "categories")?, count_u16(variables.len(), "variables")?]);
    out.all([
        bucket_count(categories.len()),
        bucket_count(variables.len()),
        count_u16(curves.len(), "curves")?,
    ]);
    out.all([presets as u16, (presets * REVERB_PARAMETERS.len()) as u16]);
    let offsets = out.position();
    out.all([0_u32; 11]);

    let categories_at = out.position();
    for category in categories {
        out.limit(category.limit).put(category.parent.unwrap_or(NONE)).put(category.volume.0);
        out.put(flags([
            (category.is_background_music, CATEGORY_BACKGROUND_MUSIC),
            (category.is_public, CATEGORY_PUBLIC),
        ]));
    }
    let variables_at = out.position();
    for variable in variables {
        out.put(flags([
            (variable.is_public, VARIABLE_PUBLIC),
            (variable.is_read_only, VARIABLE_READ_ONLY),
            (variable.is_per_cue, VARIABLE_PER_CUE),
            (variable.is_reserved, VARIABLE_RESERVED),
        ]));
        out.put(variable.initial).all(variable.range);
    }
    let curves_at = out.start_of(curves.len());
    for curve in curves {
        let code = Parameter::all().take_while(|it| it.0 != curve.parameter).count();
        out.put(curve.variable)
            .put(count_u8(curve.points.len(), "points in a curve")?)
            .put(code as u16);
        for point in &curve.points {
            out.all([point.x, point.y]).put(point.shape as u8);
        }
    }
    let presets_at = out.start_of(presets);
    if reverb.is_some() {
        out.put(1_u8).all([REVERB_PARAMETERS.len() as u16, 0]);
    }
    let parameters_at = out.start_of(presets);
    for (index, (&value, parameter)) in reverb.iter().flatten().zip(&REVERB_PARAMETERS).enumerate()
    {
        out.put(u8::from(index < WHOLE_REVERB_PARAMETERS))
            .put(value)
            .all(parameter.range)
            .put(0_u16);
    }

    let first = out.names(&categories.iter().map(|it| &*it.name).collect::<Vec<_>>())?;
    let second = out.names(&variables.iter().map(|it| &*it.name).collect::<Vec<_>>())?;
    let tables =
        [first.buckets, first.entries, second.buckets, second.entries, first.text, second.text];
    out.patch(
        offsets,
        [&[categories_at, variables_at][..], &tables, &[curves_at, presets_at, parameters_at]]
            .concat(),
    );
    Ok(out.with_checksum())
}
