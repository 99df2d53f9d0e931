extends BackspinGame
## A predicted rule: a dash, with a cooldown.

const DASH: int = 0
const COOLDOWN: int = 0


func _control(tick: BackspinTick) -> void:
	var wait := tick.get_counter(COOLDOWN)
	if wait > 0:
		tick.set_counter(COOLDOWN, wait - 1)
	elif tick.is_just_pressed(DASH):
		tick.kick(tick.get_movement(), 6.0)
		tick.set_counter(COOLDOWN, 90)
