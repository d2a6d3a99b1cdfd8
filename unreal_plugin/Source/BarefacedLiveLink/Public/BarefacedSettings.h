#pragma once

#include "CoreMinimal.h"
#include "Engine/DeveloperSettings.h"

#include "BarefacedSettings.generated.h"

UENUM()
enum class EBarefacedCurves : uint8
{
	ActionUnits UMETA(DisplayName = "Action units only"),
	ARKit UMETA(DisplayName = "ARKit shapes and action units"),
	MetaHuman UMETA(DisplayName = "Raw MetaHuman curves and action units"),
};

/** Receives Barefaced's OSC stream as Live Link subjects. */
UCLASS(Config = Game, DefaultConfig, meta = (DisplayName = "Barefaced"))
class BAREFACEDLIVELINK_API UBarefacedSettings : public UDeveloperSettings
{
	GENERATED_BODY()

public:
	virtual FName GetCategoryName() const override { return TEXT("Plugins"); }

	/** Adds the source when the editor or the packaged game starts. */
	UPROPERTY(Config, EditAnywhere, Category = "Source", meta = (ConfigRestartRequired = true))
	bool bStartAutomatically = true;

	/** ADDRESS:PORT to listen on. The address 0.0.0.0 lets other machines send. */
	UPROPERTY(Config, EditAnywhere, Category = "Source", meta = (ConfigRestartRequired = true))
	FString Endpoint = TEXT("127.0.0.1:8000");

	UPROPERTY(Config, EditAnywhere, Category = "Curves")
	EBarefacedCurves Curves = EBarefacedCurves::ARKit;

	/** Factors for the head's yaw (X), pitch (Y) and roll (Z). 0 switches one off, and -1 reverses it. */
	UPROPERTY(Config, EditAnywhere, Category = "Curves")
	FVector HeadScale = FVector(1.0f, 1.0f, 1.0f);
};
