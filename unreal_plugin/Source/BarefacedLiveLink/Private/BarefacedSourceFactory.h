#pragma once

#include "CoreMinimal.h"
#include "LiveLinkSourceFactory.h"

#include "BarefacedSourceFactory.generated.h"

/** The entry under Add Source in the Live Link window, which also restores the source from a preset. */
UCLASS()
class UBarefacedSourceFactory : public ULiveLinkSourceFactory
{
	GENERATED_BODY()

public:
	virtual FText GetSourceDisplayName() const override;
	virtual FText GetSourceTooltip() const override;
	virtual EMenuType GetMenuType() const override { return EMenuType::MenuEntry; }
	virtual TSharedPtr<ILiveLinkSource> CreateSource(const FString& ConnectionString) const override;
};
