//! Reads `.xgs` files.

use super::input::{Input, Result};
use super::layout::*;
use super::*;

impl GlobalSettings {
    /// Reads a whole file.
    pub fn read(file: &[u8]) -> Result<Self> {
        let input = &mut Input::new(file, SETTINGS_SIGNATURE, "XACT's global settings")?;
        let header = input.header(SETTINGS_TOOL_VERSION)?;
        let [categories, variables, _, _, curves, presets, parameters] = input.array(Input::u16)?;
        input.require(
            presets == 0 || (presets, usize::from(parameters)) == (1, REVERB_PARAMETERS.len()),
            || format!("there are {presets} effects with {parameters} parameters, not one reverb"),
        )?;
        let [categories_at, variables_at, _, category_names, _, variable_names] =
            input.array(Input::u32)?;
        let [_, _, curves_at, _, parameters_at] = input.array(Input::u32)?;

        let mut settings = Self {
            header,
            categories: input.seek(categories_at).list(
                categories,
                "category",
                |input, index| category(input, category_names, index),
            )?,
            variables: input.seek(variables_at).list(variables, "variable", |input, index| {
                variable(input, variable_names, index)
            })?,
            curves: input
                .seek(curves_at)
                .list(curves, "curve", |input, _| curve(input, variables))?,
            reverb: None,
        };
        let is_in_place = settings.curve_codes().0.first().is_none_or(|&code| code == curves_at);
        input.require(is_in_place, || "the curves do not follow the variables".into())?;
        if presets > 0 {
            let value = |input: &mut Input| Ok((input.u8()?, input.f32()?, input.bytes(10)?).1);
            settings.reverb = Some(input.seek(parameters_at).array(value)?);
        }
        match settings.first_rootless_category() {
            None => Ok(settings),
            Some(index) => Err(BankError {
                offset: u64::from(categories_at) + 10 * index as u64,
                part: format!("category {index}"),
                problem: "a parent does not exist, or is its own ancestor".into(),
            }),
        }
    }
}

fn category(input: &mut Input, names: u32, index: usize) -> Result<Category> {
    let (limit, parent, volume, flags) = (input.limit()?, input.u16()?, input.u8()?, input.u8()?);
    Ok(Category {
        name: input.indexed_name(names, index)?,
        parent: (parent != NONE).then_some(parent),
        volume: Volume(volume),
        limit,
        is_public: flags & CATEGORY_PUBLIC != 0,
        is_background_music: flags & CATEGORY_BACKGROUND_MUSIC != 0,
    })
}

fn variable(input: &mut Input, names: u32, index: usize) -> Result<Variable> {
    let flags = input.u8()?;
    Ok(Variable {
        initial: input.f32()?,
        range: input.array(Input::f32)?,
        name: input.indexed_name(names, index)?,
        is_public: flags & VARIABLE_PUBLIC != 0,
        is_read_only: flags & VARIABLE_READ_ONLY != 0,
        is_per_cue: flags & VARIABLE_PER_CUE != 0,
        is_reserved: flags & VARIABLE_RESERVED != 0,
    })
}

fn curve(input: &mut Input, variables: u16) -> Result<Curve> {
    let variable = input.u16()?;
    input.require(variable < variables, || format!("there is no variable {variable}"))?;
    let (points, code) = (input.u8()?, input.u16()?);
    let parameter = Parameter::all().nth(code.into());
    let (parameter, _) =
        parameter.ok_or_else(|| input.error(format!("there is no parameter {code}")))?;
    let points = input.list(points, "point", |input, _| {
        let (x, y, shape) = (input.f32()?, input.f32()?, input.u8()?);
        Ok(CurvePoint { x, y, shape: input.coded(shape, "shape of curve")? })
    })?;
    Ok(Curve { variable, parameter, points })
}
