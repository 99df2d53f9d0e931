//! Picking a mesh's own vertices out of a list that many meshes share.

/// Its table is kept between meshes, so that each costs time for its own triangles only.
#[derive(Default)]
pub(crate) struct Renumberer {
    /// For each shared vertex, its number in the mesh at hand.
    numbers: Vec<u32>,
}

const UNUSED: u32 = u32::MAX;

impl Renumberer {
    /// Numbers the corners from zero in order of first use, and returns the former number of each vertex.
    pub(crate) fn renumber(&mut self, triangles: &mut [[u32; 3]]) -> Vec<usize> {
        let mut used = Vec::new();
        for corner in triangles.as_flattened_mut() {
            let shared = *corner as usize;
            if shared >= self.numbers.len() {
                self.numbers.resize(shared + 1, UNUSED);
            }
            if self.numbers[shared] == UNUSED {
                self.numbers[shared] = used.len() as u32;
                used.push(shared);
            }
            *corner = self.numbers[shared];
        }
        used.iter().for_each(|&shared| self.numbers[shared] = UNUSED);
        used
    }
}
