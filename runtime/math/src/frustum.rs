//! What a camera sees.

use crate::bounds::holds_all;
use crate::plane::extent;
use crate::*;

/// The volume that a view and a projection bring to the screen. Its tests are exact, even at
/// its edges and corners.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct BoundingFrustum {
    matrix: Matrix,
    planes: [Plane; 6],
    corners: [Vector3; 8],
}

/// The corners at the ends of each edge, of a frustum or a box.
#[rustfmt::skip]
const EDGES: [(usize, usize); 12] =
    [(0, 1), (1, 2), (2, 3), (3, 0), (4, 5), (5, 6), (6, 7), (7, 4), (0, 4), (1, 5), (2, 6), (3, 7)];

impl BoundingFrustum {
    /// From `projection * view`.
    pub fn new(matrix: Matrix) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| matrix.row(row));
        let planes = [-z, z - w, -x - w, x - w, y - w, -y - w];
        // The box's first face is the one towards +Z, which is the near one with these ends.
        let screen = BoundingBox::new(vec3(-1.0, -1.0, 1.0), vec3(1.0, 1.0, 0.0));
        let inverse = matrix.inverse();
        Self {
            matrix,
            planes: planes.map(|it| Plane::from(it).normalize()),
            corners: screen.corners().map(|it| inverse.project_point3(it)),
        }
    }

    /// The matrix that it was made from.
    pub fn matrix(&self) -> Matrix {
        self.matrix
    }

    /// Its near, far, left, right, top and bottom planes, which face outwards.
    pub fn planes(&self) -> [Plane; 6] {
        self.planes
    }

    /// The near face, clockwise from its top left, then the far face likewise.
    pub fn corners(&self) -> [Vector3; 8] {
        self.corners
    }

    /// Two convex solids are apart only if they are so along a face's normal or along the cross
    /// product of two edges.
    fn overlaps(&self, corners: [Vector3; 8], normals: &[Vector3]) -> bool {
        let edges = |corners: [Vector3; 8]| EDGES.map(|(from, to)| corners[to] - corners[from]);
        let crossed =
            edges(self.corners).into_iter().flat_map(|a| edges(corners).map(|b| a.cross(b)));
        let own = self.planes.iter().map(|it| it.normal);
        own.chain(normals.iter().copied()).chain(crossed).all(|axis| {
            let (ours, theirs) = (extent(&self.corners, axis), extent(&corners, axis));
            ours.0 <= theirs.1 && theirs.0 <= ours.1
        })
    }

    /// Whether a sphere whose middle is outside reaches a face or an edge.
    fn is_reached_by(&self, sphere: &BoundingSphere) -> bool {
        let reaches_face = |(face, plane): (usize, &Plane)| {
            let distance = plane.dot_coordinate(sphere.center);
            let foot = sphere.center - plane.normal * distance;
            let mut others = self.planes.iter().enumerate().filter(|(other, _)| *other != face);
            distance.abs() <= sphere.radius && others.all(|(_, it)| it.dot_coordinate(foot) <= 0.0)
        };
        let reaches_edge = |&(from, to): &(usize, usize)| {
            let (from, along) = (self.corners[from], self.corners[to] - self.corners[from]);
            let amount = (sphere.center - from).dot(along) / along.length_squared();
            sphere.intersects(&(from + along * amount.clamp(0.0, 1.0)))
        };
        self.planes.iter().enumerate().any(reaches_face) || EDGES.iter().any(reaches_edge)
    }

    /// Settles most cases with the planes alone, and the rest with `exactly`.
    fn classify(
        &self,
        side: impl Fn(Plane) -> PlaneIntersectionType,
        exactly: impl FnOnce() -> bool,
    ) -> ContainmentType {
        let sides = self.planes.map(side);
        ContainmentType::of(sides == [PlaneIntersectionType::Back; 6], || {
            !sides.contains(&PlaneIntersectionType::Front) && exactly()
        })
    }
}

impl From<BoundingFrustum> for BoundingSphere {
    fn from(frustum: BoundingFrustum) -> Self {
        Self::from_points(&frustum.corners).expect("there are eight")
    }
}

impl Contains<Vector3> for BoundingFrustum {
    fn contains(&self, point: &Vector3) -> ContainmentType {
        ContainmentType::of(self.planes.iter().all(|it| it.dot_coordinate(*point) <= 0.0), || false)
    }
}

impl Contains<BoundingBox> for BoundingFrustum {
    fn contains(&self, other: &BoundingBox) -> ContainmentType {
        self.classify(
            |plane| plane.intersects_box(other),
            || self.intersects(&other.center()) || self.overlaps(other.corners(), &Vector3::AXES),
        )
    }
}

impl Contains<BoundingSphere> for BoundingFrustum {
    fn contains(&self, other: &BoundingSphere) -> ContainmentType {
        self.classify(
            |plane| plane.intersects_sphere(other),
            || self.intersects(&other.center) || self.is_reached_by(other),
        )
    }
}

impl Contains<Self> for BoundingFrustum {
    fn contains(&self, other: &Self) -> ContainmentType {
        ContainmentType::of(self == other || holds_all(self, other.corners), || {
            self.overlaps(other.corners, &other.planes.map(|it| it.normal))
        })
    }
}

impl Contains<BoundingFrustum> for BoundingBox {
    fn contains(&self, other: &BoundingFrustum) -> ContainmentType {
        ContainmentType::of(holds_all(self, other.corners), || other.intersects(self))
    }
}

impl Contains<BoundingFrustum> for BoundingSphere {
    fn contains(&self, other: &BoundingFrustum) -> ContainmentType {
        ContainmentType::of(holds_all(self, other.corners), || other.intersects(self))
    }
}
