#include "BarefacedOsc.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace Barefaced
{
namespace
{
constexpr int DeepestBundle = 8;
constexpr std::size_t BundleHeadSize = 16;

// The bytes that are left, always a multiple of four.
struct FOscCursor
{
	const std::uint8_t* At;
	std::size_t Left;

	void Skip(std::size_t Count)
	{
		At += Count;
		Left -= Count;
	}

	bool ReadWord(std::uint32_t& OutWord)
	{
		if (Left < 4)
		{
			return false;
		}
		OutWord = std::uint32_t(At[0]) << 24 | std::uint32_t(At[1]) << 16 | std::uint32_t(At[2]) << 8 | At[3];
		Skip(4);
		return true;
	}

	bool ReadText(std::string& OutText)
	{
		const std::uint8_t* End = std::find(At, At + Left, std::uint8_t(0));
		if (End == At + Left)
		{
			return false;
		}
		OutText.assign(At, End);
		Skip(OutText.size() / 4 * 4 + 4);
		return true;
	}
};

// By its bits, because the engine's fast floating-point mode may assume that every float is finite.
float FiniteFloat(std::uint32_t Word)
{
	float Value = 0.0f;
	if ((Word >> 23 & 0xFF) != 0xFF)
	{
		std::memcpy(&Value, &Word, sizeof(Value));
	}
	return Value;
}

bool ReadOscMessage(FOscCursor Cursor, std::vector<FOscMessage>& OutMessages)
{
	FOscMessage Message;
	std::string Types = ",";
	if (!Cursor.ReadText(Message.Address) || (Cursor.Left > 0 && !Cursor.ReadText(Types)) || Types[0] != ',')
	{
		return false;
	}
	if (Types.find_first_not_of("fi", 1) == std::string::npos)
	{
		for (std::size_t Index = 1; Index < Types.size(); ++Index)
		{
			std::uint32_t Word = 0;
			if (!Cursor.ReadWord(Word))
			{
				return false;
			}
			Message.Numbers.push_back(Types[Index] == 'f' ? FiniteFloat(Word) : float(std::int32_t(Word)));
		}
	}
	OutMessages.push_back(std::move(Message));
	return true;
}

bool ReadOscPacket(FOscCursor Cursor, int Depth, std::vector<FOscMessage>& OutMessages)
{
	if (Cursor.Left == 0 || Cursor.Left % 4 != 0)
	{
		return false;
	}
	if (Cursor.At[0] == '/')
	{
		return ReadOscMessage(Cursor, OutMessages);
	}
	if (Depth >= DeepestBundle || Cursor.Left < BundleHeadSize || std::memcmp(Cursor.At, "#bundle", 8) != 0)
	{
		return false;
	}
	Cursor.Skip(BundleHeadSize);
	std::uint32_t Length = 0;
	while (Cursor.ReadWord(Length))
	{
		if (Length > Cursor.Left || !ReadOscPacket({Cursor.At, Length}, Depth + 1, OutMessages))
		{
			return false;
		}
		Cursor.Skip(Length);
	}
	return true;
}
}

bool ParseOsc(const std::uint8_t* Data, std::size_t Size, std::vector<FOscMessage>& OutMessages)
{
	OutMessages.clear();
	if (ReadOscPacket({Data, Size}, 0, OutMessages))
	{
		return true;
	}
	OutMessages.clear();
	return false;
}
}
