//! Conversions to and from arrays and other crates' types. None of them rounds.

use super::{Mat3, Position, Quat, Vec3};

/// Implements `From` both ways between one of our types and a foreign one.
macro_rules! convert {
    ($ours:ty, $theirs:ty, |$own:ident| $export:expr, |$foreign:pat_param| $import:expr) => {
        impl From<$ours> for $theirs {
            #[inline]
            fn from($own: $ours) -> Self {
                $export
            }
        }

        impl From<$theirs> for $ours {
            #[inline]
            fn from($foreign: $theirs) -> Self {
                $import
            }
        }
    };
}

/// Lets a foreign `f32` vector stand for a position, as [`Vec3`] does.
macro_rules! widen {
    ($theirs:ty) => {
        impl From<$theirs> for Position {
            #[inline]
            fn from(offset: $theirs) -> Self {
                Vec3::from(offset).into()
            }
        }
    };
}

widen!([f32; 3]);
convert!(Vec3, [f32; 3], |v| v.to_array(), |[x, y, z]| Self::new(x, y, z));
convert!(Position, [f64; 3], |p| p.to_array(), |[x, y, z]| Self::new(x, y, z));
convert!(Quat, [f32; 4], |q| q.to_array(), |[x, y, z, w]| Self::from_xyzw(x, y, z, w));
convert!(Mat3, [[f32; 3]; 3], |m| [m.x_axis, m.y_axis, m.z_axis].map(Vec3::to_array), |[
    x,
    y,
    z,
]| {
    Self::from_cols(x.into(), y.into(), z.into())
});

#[cfg(feature = "mint")]
mod with_mint {
    use super::{Mat3, Position, Quat, Vec3};

    convert!(Vec3, mint::Vector3<f32>, |v| v.to_array().into(), |v| Self::new(v.x, v.y, v.z));
    convert!(Vec3, mint::Point3<f32>, |v| v.to_array().into(), |v| Self::new(v.x, v.y, v.z));
    convert!(Position, mint::Vector3<f64>, |p| p.to_array().into(), |p| Self::new(p.x, p.y, p.z));
    convert!(Position, mint::Point3<f64>, |p| p.to_array().into(), |p| Self::new(p.x, p.y, p.z));
    widen!(mint::Vector3<f32>);
    widen!(mint::Point3<f32>);
    convert!(Quat, mint::Quaternion<f32>, |q| q.to_array().into(), |q| <[f32; 4]>::from(q).into());
    convert!(Mat3, mint::ColumnMatrix3<f32>, |m| <[[f32; 3]; 3]>::from(m).into(), |m| {
        <[[f32; 3]; 3]>::from(m).into()
    });
}

/// The conversions for one version of glam, which is known here as `$glam`.
macro_rules! convert_glam {
    ($feature:literal, $glam:ident) => {
        #[cfg(feature = $feature)]
        #[allow(clippy::disallowed_types, reason = "the quaternion is only copied")]
        const _: () = {
            convert!(Vec3, $glam::Vec3, |v| v.to_array().into(), |v| v.to_array().into());
            convert!(Position, $glam::DVec3, |p| p.to_array().into(), |p| p.to_array().into());
            widen!($glam::Vec3);
            convert!(Quat, $glam::Quat, |q| Self::from_array(q.into()), |q| q.to_array().into());
            convert!(Mat3, $glam::Mat3, |m| Self::from_cols_array_2d(&m.into()), |m| {
                m.to_cols_array_2d().into()
            });
        };
    };
}

convert_glam!("glam-0_33", glam_0_33);
convert_glam!("glam-0_34", glam);
