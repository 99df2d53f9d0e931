extends BackspinBody
## Reads the keyboard for any of the four controllers.

const Rules := preload("res://rules.gd")


func _drive(input: BackspinInput) -> void:
	var stick := Input.get_vector("ui_left", "ui_right", "ui_up", "ui_down")
	var way := Vector3(stick.x, 0, stick.y)
	var is_rising := Input.is_key_pressed(KEY_SPACE)
	var is_sinking := Input.is_key_pressed(KEY_SHIFT)
	input.set_button(Rules.DASH, Input.is_key_pressed(KEY_E) and controller is not BackspinShip)
	if controller is BackspinShip:
		input.aim = way
		input.up = Vector3.UP
		input.movement = Vector3(0, 0.3 * (int(is_rising) - int(is_sinking)), 0.3 * way.length())
		input.brake = true
	else:
		input.movement = way
		input.jump = is_rising
		input.brake = is_sinking
		input.crouch = is_sinking
