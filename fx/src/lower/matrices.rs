//! Matrix products, transposes and determinants.

use super::conversions::numeric;
use super::{Lowerer, Typed};
use crate::diagnostic::{Result, Span};
use crate::ir::{Graph, Op, Value, Values};
use crate::syntax::ast::Binary;
use crate::types::{Scalar, Shape};

/// Roughly how many registers the lanes of a vector come from.
fn scatter(graph: &Graph, vector: &[Value]) -> usize {
    let home = |value: &Value| match graph[*value].op {
        Op::Constant(_) => (0, 0, 0),
        Op::Uniform(cell) | Op::Indexed(cell) => (1, cell.global, cell.register),
        Op::Input(input, _) => (2, 0, input),
        _ => (3, graph[*value].origin, 0),
    };
    (0..vector.len())
        .filter(|&at| !vector[..at].iter().any(|it| home(it) == home(&vector[at])))
        .count()
}

fn determinant(graph: &mut Graph, rows: &[&[Value]], columns: &[usize]) -> Value {
    let Some((top, rest)) = rows.split_first() else {
        return Value::ONE;
    };
    columns.iter().enumerate().fold(Value::ZERO, |sum, (at, &column)| {
        let minor = determinant(graph, rest, &[&columns[..at], &columns[at + 1..]].concat());
        graph.mad(top[column].negated_if(at % 2 == 1), minor, sum)
    })
}

impl<'a> Lowerer<'a, '_> {
    pub(super) fn of_matrix(
        &mut self,
        name: &str,
        matrix: &Typed<'a>,
        span: Span,
    ) -> Result<Option<Typed<'a>>> {
        let (scalar, Shape::Matrix(rows, columns)) = numeric(matrix, span)? else {
            return Ok(None);
        };
        if name == "transpose" {
            let parts = (0..rows * columns).map(|at| matrix.parts[at % rows * columns + at / rows]);
            return Ok(Some(Typed::new(scalar, Shape::Matrix(columns, rows), parts.collect())));
        }
        let all_rows: Vec<_> = matrix.parts.chunks(columns).collect();
        Ok((rows == columns).then(|| {
            Typed::float(determinant(&mut self.graph, &all_rows, &[0, 1, 2, 3][..columns]))
        }))
    }

    /// `mul`. Where the inner sizes differ, the longer is cut.
    pub(super) fn multiply(
        &mut self,
        a: &Typed<'a>,
        b: &Typed<'a>,
        span: Span,
    ) -> Result<Typed<'a>> {
        let ((a_scalar, a_shape), (b_scalar, b_shape)) = (numeric(a, span)?, numeric(b, span)?);
        if a_shape == Shape::Scalar || b_shape == Shape::Scalar {
            return self.binary(Binary::Multiply, [a.clone(), b.clone()], span);
        }
        let (rows, a_inner) = a_shape.dimensions();
        let (b_inner, columns) =
            if let Shape::Vector(len) = b_shape { (len, 1) } else { b_shape.dimensions() };
        let shape = match (a_shape, b_shape) {
            (Shape::Vector(_), Shape::Vector(_)) => Shape::Scalar,
            (Shape::Vector(_), _) => Shape::Vector(columns),
            (_, Shape::Vector(_)) => Shape::Vector(rows),
            _ => Shape::Matrix(rows, columns),
        };
        let inner = a_inner.min(b_inner);
        let left: Vec<Values> = a.parts.chunks(a_inner).map(|row| row[..inner].into()).collect();
        let right: Vec<Values> = (0..columns)
            .map(|column| (0..inner).map(|at| b.parts[at * columns + column]).collect())
            .collect();
        // Dot products want each row of the left and each column of the right in a register. A sum
        // of scaled vectors wants the other direction of the matrix.
        let (matrix, wins_ties) = if columns > 1 { (&right, true) } else { (&left, rows == 1) };
        let along: usize = matrix.iter().map(|it| scatter(&self.graph, it) - 1).sum();
        let across: usize = (0..inner)
            .map(|at| scatter(&self.graph, &Values::from_iter(matrix.iter().map(|it| it[at]))) - 1)
            .sum();
        let by_dots = along < across || along == across && wins_ties || matrix.len() == 1;
        let parts = self.each(rows * columns, |graph, at| {
            let (row, column) = (&left[at / columns], &right[at % columns]);
            if by_dots { graph.dot(row, column) } else { graph.sum_of_products(row, column) }
        });
        Ok(Typed::new(a_scalar.max(b_scalar).max(Scalar::Int), shape, parts))
    }
}
