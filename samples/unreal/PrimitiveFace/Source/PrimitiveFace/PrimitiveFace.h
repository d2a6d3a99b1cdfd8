#pragma once

#include "CoreMinimal.h"
#include "GameFramework/GameModeBase.h"
#include "GameFramework/HUD.h"
#include "GameFramework/Pawn.h"

#include "PrimitiveFace.generated.h"

class UStaticMeshComponent;

/** A face of spheres, with its own camera and light. It looks along +X, so its right is +Y. */
UCLASS()
class APrimitiveFacePawn : public APawn
{
	GENERATED_BODY()

public:
	APrimitiveFacePawn();
	virtual void Tick(float DeltaSeconds) override;

private:
	void Place(FName Part, const FLinearColor& Colour, const FVector& Centre, const FVector& Size, float Roll = 0.0f);

	UPROPERTY()
	TObjectPtr<USceneComponent> Head;

	UPROPERTY()
	TMap<FName, TObjectPtr<UStaticMeshComponent>> Parts;
};

/** Shows the plugin's status line, in a shipping build too. */
UCLASS()
class APrimitiveFaceHud : public AHUD
{
	GENERATED_BODY()

public:
	virtual void DrawHUD() override;
};

UCLASS()
class APrimitiveFaceGameMode : public AGameModeBase
{
	GENERATED_BODY()

public:
	APrimitiveFaceGameMode();
};
