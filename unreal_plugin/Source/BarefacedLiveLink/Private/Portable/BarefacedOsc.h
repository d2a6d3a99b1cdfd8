// Open Sound Control 1.0, as far as Barefaced's stream needs it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace Barefaced
{
struct FOscMessage
{
	std::string Address;
	// Always finite. Empty unless every argument is a float or a 32-bit integer.
	std::vector<float> Numbers;
};

// Reads a message or a bundle. If any part is damaged it gives false, and no messages.
bool ParseOsc(const std::uint8_t* Data, std::size_t Size, std::vector<FOscMessage>& OutMessages);
}
