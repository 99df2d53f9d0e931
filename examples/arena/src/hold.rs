//! A bot holds each choice for some ticks, as a person does. That is cheaper, and lets clients guess its input.

#[derive(Clone, Debug, Default)]
pub(crate) struct Hold<Choice> {
    pub(crate) choice: Choice,
    ticks_left: u32,
}

impl<Choice: Copy> Hold<Choice> {
    pub(crate) fn new(choice: Choice, ticks: u32) -> Self {
        Self { choice, ticks_left: ticks }
    }

    /// Whether it is time to choose again.
    pub(crate) fn is_over(&self) -> bool {
        self.ticks_left == 0
    }

    /// The choice for one more tick.
    pub(crate) fn tick(&mut self) -> Choice {
        self.ticks_left -= 1;
        self.choice
    }
}
