// Drives the plugin's engine-free part. Each line of input is a command, and each gets one line of JSON.
#include "BarefacedCurves.cpp"
#include "BarefacedOsc.cpp"
#include "BarefacedStream.cpp"

#include <cstdio>
#include <cstdlib>

int main()
{
	Barefaced::FStream Stream;
	static char Hex[1 << 17];
	char Command = 0;
	double Now = 0;
	while (std::scanf(" %c %lf", &Command, &Now) == 2)
	{
		std::vector<Barefaced::FSubjectFrame> Frames;
		float* Head = Stream.Options.HeadScale;
		if (Command == 'o' && std::scanf("%f %f %f", Head, Head + 1, Head + 2) == 3)
		{
			Stream.Options.Set = Barefaced::ECurveSet(int(Now));
		}
		else if (Command == 'r' && std::scanf("%131071s", Hex) == 1)
		{
			// After an x, so that it can be empty. The block is exact, so that reading one byte too far is caught.
			std::vector<std::uint8_t> Data(std::strlen(Hex) / 2);
			for (std::size_t Index = 0; Index < Data.size(); ++Index)
			{
				const char Pair[] = {Hex[2 * Index + 1], Hex[2 * Index + 2], 0};
				Data[Index] = std::uint8_t(std::strtol(Pair, nullptr, 16));
			}
			Frames = Stream.Receive(Data.data(), Data.size(), Now);
		}
		else
		{
			Frames = Stream.Tick(Now);
		}
		std::printf("[\"%s\"", Stream.Status(Now).c_str());
		for (const Barefaced::FSubjectFrame& Frame : Frames)
		{
			std::printf(", [\"%s\", \"", Frame.Subject.c_str());
			for (const std::string& Name : Frame.NewNames)
			{
				std::printf("%s ", Name.c_str());
			}
			std::printf("\"");
			for (const float Value : Frame.Values)
			{
				std::printf(", %.7g", double(Value));
			}
			std::printf("]");
		}
		std::printf("]\n");
	}
}
